-- The 50 files that most sessions read or wrote.
--
-- Only transcripts count reads and writes; a summary says no more than that a file was touched.
-- @title Hot files
-- @param limit = 50 -- -1 lists them all.
-- @chart bar file sessions
SELECT file, count(*) AS sessions, sum(reads) AS reads, sum(writes) AS writes
FROM session_files
WHERE coalesce(:since_time, :until_time) IS NULL OR +session_id IN (
  SELECT session_id FROM sessions WHERE started_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
)
GROUP BY file
ORDER BY sessions DESC, writes DESC, file
LIMIT :limit;
