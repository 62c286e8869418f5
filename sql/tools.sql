-- How often each tool was called and how often it failed.
--
-- Only transcripts have calls. A call belongs to the period in which it was made. One that you refused, or that was
-- cancelled, is no error.
-- @title Tools
-- @needs transcripts
-- @chart bar tool calls errors
SELECT tool, count(*) AS calls, count(DISTINCT session_id) AS sessions, count(*) FILTER (WHERE failure = 'error') AS errors,
  round(100.0 * count(*) FILTER (WHERE failure = 'error') / count(*), 1) AS error_percent
FROM tool_calls
WHERE (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time)
  AND (coalesce(:project, :agent) IS NULL OR session_id IN (
    SELECT session_id FROM sessions WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
  ))
GROUP BY tool
ORDER BY calls DESC, tool;
