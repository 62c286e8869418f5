-- The latest sessions: what each was about, how long it took and how much it did.
--
-- A session belongs to the period in which it started. `obs show` takes its `session_id`.
-- @title Sessions
-- @needs sessions
-- @param limit = 50 -- -1 lists them all.
-- @hide project, agent, prompts, tool_calls, errors
SELECT session_id, started_at, round(duration_minutes) AS minutes, project, agent, title,
  user_messages AS prompts, tool_calls, errors
FROM sessions
WHERE coalesce(:since_time, :until_time) IS NULL
  OR started_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
ORDER BY started_at DESC, ref
LIMIT :limit;
