-- The 50 files that most sessions read or wrote.
--
-- Only transcripts count reads and writes; a summary says no more than that a file was touched.
-- A summary's paths are relative, so a transcript's lose the session's working directory to match.
-- The private tables spare a join for each relative path, which is most of the work.
-- @title Hot files
-- @param limit = 50 -- -1 lists them all.
-- @chart bar file sessions
WITH touches AS NOT MATERIALIZED (
  SELECT *, file GLOB '/*' OR file GLOB '?:[/\]*' AS is_absolute
  FROM _session_files
  WHERE coalesce(:since_time, :until_time) IS NULL OR +session IN (
    SELECT id FROM _sessions WHERE started_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
  )
),
written AS MATERIALIZED (
  SELECT file, is_absolute, count(*) AS sessions, sum(reads) AS reads, sum(writes) AS writes FROM touches GROUP BY file
),
shortened AS (
  SELECT t.session, t.reads, t.writes, t.file AS whole,
    iif(substr(t.file, 1, length(s.cwd) + 1) IN (s.cwd || '/', s.cwd || '\'), substr(t.file, length(s.cwd) + 2), t.file) AS file
  FROM written w CROSS JOIN touches t ON t.file = w.file CROSS JOIN _sessions s ON s.id = t.session
  WHERE w.is_absolute
)
SELECT file, sum(sessions) AS sessions, sum(reads) AS reads, sum(writes) AS writes
FROM (
  SELECT file, sessions, reads, writes FROM written WHERE NOT is_absolute
  UNION ALL
  -- A session that has a file both ways counts once.
  SELECT file, file = whole OR NOT EXISTS (SELECT 1 FROM _session_files f WHERE f.session = s.session AND f.file = s.file),
    reads, writes
  FROM shortened s
)
GROUP BY file
ORDER BY sessions DESC, writes DESC, file
LIMIT :limit;
