-- The 50 files that most sessions read or wrote.
--
-- Only transcripts count reads and writes; a summary says no more than that a file was touched.
-- A summary's paths are relative, so a transcript's lose the session's working directory to match.
-- @title Hot files
-- @needs sessions
-- @param limit = 50 -- -1 lists them all.
-- @chart bar file sessions
WITH written AS MATERIALIZED (
  SELECT *, file GLOB '/*' OR file GLOB '?:[/\]*' AS is_absolute
  FROM (
    -- All time is quickest read by file, and a period by session.
    SELECT file, count(*) AS sessions, sum(reads) AS reads, sum(writes) AS writes
    FROM file_touches
    WHERE coalesce(:since_time, :until_time) IS NULL
    GROUP BY file
    UNION ALL
    SELECT f.file, count(*), sum(f.reads), sum(f.writes)
    FROM sessions s CROSS JOIN session_files f ON f.session_id = s.session_id
    WHERE coalesce(:since_time, :until_time) IS NOT NULL
      AND s.started_at >= coalesce(:since_time, '') AND s.started_at < coalesce(:until_time, '9999~')
    GROUP BY f.file
  )
),
absolute AS MATERIALIZED (
  SELECT t.session_id, t.cwd, t.file, t.reads, t.writes
  FROM written w CROSS JOIN file_touches t ON t.file = w.file
  WHERE w.is_absolute AND (
    coalesce(:since_time, :until_time) IS NULL
    OR t.started_at >= coalesce(:since_time, '') AND t.started_at < coalesce(:until_time, '9999~')
  )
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
