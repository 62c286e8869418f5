-- The kinds of record that no parser knows, where they have become common: there are ten or more, and either one for
-- every twenty passages of the files that have them, or some in ten files. Older files have no part in the measure, so
-- a new release of an agent shows within a session or two.
WITH in_files AS (
  SELECT file, value AS kind, count(*) AS records FROM _facts WHERE kind = 'unknown-record' GROUP BY file, value
)
SELECT (SELECT agent FROM _threads WHERE file = f.file) AS agent, kind, sum(records) AS records, count(*) AS files
FROM in_files f
GROUP BY agent, kind
HAVING agent IS NOT NULL AND sum(records) >= 10
  AND (count(*) >= 10 OR 20 * sum(records) >= sum((SELECT count(*) FROM _passages WHERE file = f.file)))
ORDER BY records DESC, agent, kind;
