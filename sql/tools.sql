-- How often each tool was called and how often it failed.
--
-- Only transcripts have calls. A call belongs to the period in which it was made, and an error to that in which it
-- came. A call that you refused, or that was cancelled, is no error.
-- @title Tools
-- @needs transcripts
-- @chart bar tool calls errors
-- @include period, sessions
WITH counts(tool, session_id, calls, errors) AS (
  SELECT tool, s.session_id, uses, 0
  FROM period_sessions s CROSS JOIN session_tools t ON t.session_id = s.session_id
  WHERE is_whole AND uses IS NOT NULL
  UNION ALL
  SELECT tool, s.session_id, 1, 0
  FROM period CROSS JOIN period_sessions s CROSS JOIN tool_calls c ON c.session_id = s.session_id
  WHERE NOT is_whole AND time >= since_time AND time < until_time
  UNION ALL
  SELECT tool, NULL, 0, 1 FROM period_errors
)
SELECT tool, sum(calls) AS calls, count(DISTINCT session_id) AS sessions, sum(errors) AS errors,
  round(100.0 * sum(errors) / sum(calls), 1) AS error_percent
FROM counts
GROUP BY tool
HAVING sum(calls) > 0
ORDER BY calls DESC, tool;
