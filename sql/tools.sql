-- How often each tool was called and how often it failed.
--
-- Only transcripts have calls. A call belongs to the period in which it was made, and an error to that in which it
-- came. A call that you refused, or that was cancelled, is no error.
-- @title Tools
-- @needs transcripts
-- @chart bar tool calls errors
WITH chosen AS NOT MATERIALIZED (
  SELECT session_id FROM sessions
  WHERE agent IS NOT NULL AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
),
-- With no dates, each session's own counts will do, and no call has to be looked at.
counts(tool, session_id, calls, errors) AS (
  SELECT tool, session_id, uses, 0 FROM session_tools
  WHERE coalesce(:since_time, :until_time) IS NULL AND uses IS NOT NULL AND +session_id IN chosen
  UNION ALL
  SELECT tool, NULL, 0, 1 FROM tool_errors
  WHERE time >= coalesce(:since_time, '') AND time < coalesce(:until_time, '9999~') AND +session_id IN chosen
  UNION ALL
  SELECT tool, NULL, 0, 1 FROM tool_errors
  WHERE time IS NULL AND coalesce(:since_time, :until_time) IS NULL AND +session_id IN chosen
  UNION ALL
  SELECT tool, session_id, 1, 0 FROM tool_calls
  WHERE coalesce(:since_time, :until_time) IS NOT NULL
    AND time >= coalesce(:since_time, '') AND time < coalesce(:until_time, '9999~')
    AND session_id IN (
      SELECT session_id FROM active_spans
      WHERE last_active_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~') AND session_id IN chosen
    )
)
SELECT tool, sum(calls) AS calls, count(DISTINCT session_id) AS sessions, sum(errors) AS errors,
  round(100.0 * sum(errors) / sum(calls), 1) AS error_percent
FROM counts
GROUP BY tool
HAVING sum(calls) > 0
ORDER BY calls DESC, tool;
