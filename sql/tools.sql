-- How often each tool was called and how often it failed.
--
-- Only transcripts have calls. A call belongs to the period in which it was made.
-- @title Tools
-- @needs transcripts
-- @chart bar tool calls errors
SELECT tool, count(*) AS calls, count(DISTINCT session_id) AS sessions, count(*) FILTER (WHERE is_error) AS errors,
  round(100.0 * count(*) FILTER (WHERE is_error) / count(*), 1) AS error_percent
FROM tool_calls
WHERE (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time)
GROUP BY tool
ORDER BY calls DESC, tool;
