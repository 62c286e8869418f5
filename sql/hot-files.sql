-- The 50 files that most sessions read or wrote.
--
-- Only transcripts count reads and writes; a summary says no more than that a file was touched.
-- Paths start at the top of each session's clone or worktree, so that one file has one row.
-- @title Hot files
-- @needs sessions
-- @param limit = 50 -- -1 lists them all.
-- @max-rows :limit
-- @chart bar file sessions
-- @include period, sessions
SELECT * FROM (
  -- Everything is quickest read by file, and a part of it by session.
  SELECT file, count(*) AS sessions, sum(reads) AS reads, sum(writes) AS writes
  FROM file_touches
  WHERE coalesce(:since_time, :until_time, :project, :agent) IS NULL
  GROUP BY file
  UNION ALL
  SELECT file, count(*), sum(reads), sum(writes)
  FROM period_files
  WHERE coalesce(:since_time, :until_time, :project, :agent) IS NOT NULL
  GROUP BY file
)
ORDER BY sessions DESC, writes DESC, file;
