-- The 50 files that most sessions read or wrote.
--
-- Only transcripts count reads and writes; a summary says no more than that a file was touched.
-- A summary's paths are relative, so a transcript's lose the session's working directory to match.
-- @title Hot files
-- @needs sessions
-- @param limit = 50 -- -1 lists them all.
-- @chart bar file sessions
WITH touches AS NOT MATERIALIZED (
  SELECT *, file GLOB '/*' OR file GLOB '?:[/\]*' AS is_absolute
  FROM file_touches
  WHERE coalesce(:since_time, :until_time) IS NULL
    OR started_at BETWEEN coalesce(:since_time, '') AND coalesce(datetime(:until_time, '-1 second'), '9999~')
),
written AS MATERIALIZED (
  SELECT file, is_absolute, count(*) AS sessions, sum(reads) AS reads, sum(writes) AS writes FROM touches GROUP BY file
),
absolute AS MATERIALIZED (
  SELECT t.session_id, t.cwd, t.file, t.reads, t.writes FROM written w CROSS JOIN touches t ON t.file = w.file WHERE w.is_absolute
),
shortened AS (
  SELECT session_id, reads, writes, file AS whole,
    iif(substr(file, 1, length(cwd) + 1) IN (cwd || '/', cwd || '\'), substr(file, length(cwd) + 2), file) AS file
  FROM absolute
)
SELECT file, sum(sessions) AS sessions, sum(reads) AS reads, sum(writes) AS writes
FROM (
  SELECT file, sessions, reads, writes FROM written WHERE NOT is_absolute
  UNION ALL
  -- A session that has a file both ways counts once.
  SELECT file, file = whole OR NOT EXISTS (SELECT 1 FROM session_files f WHERE f.session_id = s.session_id AND f.file = s.file),
    reads, writes
  FROM shortened s
)
GROUP BY file
ORDER BY sessions DESC, writes DESC, file
LIMIT :limit;
