-- The latest sessions: what each was about, how long it took and how much it did.
--
-- A session belongs to every period in which it was active. `minutes` is all the time worked in it.
-- `obs show` takes its `id`.
-- @title Sessions
-- @needs sessions
-- @param limit = 50 -- -1 lists them all.
-- @param all = 0 -- 1 adds the sessions in which nothing was said.
-- @max-rows :limit
-- @label minutes min
-- @hide session_id, agent, prompts, tool_calls, errors, cost_usd, unpriced_requests
SELECT session_id, short_id AS id, started_at, CAST(round(active_minutes) AS INTEGER) AS minutes, project, agent, title,
  user_messages AS prompts, tool_calls, errors, round(cost_usd, 4) AS cost_usd, unpriced_requests
FROM sessions
WHERE (:all = 1 OR agent IS NULL OR user_messages > 0 OR assistant_messages > 0 OR tool_calls > 0)
  AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
  AND (coalesce(:since_time, :until_time) IS NULL OR session_id IN (
    SELECT session_id FROM active_spans
    WHERE last_active_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
  ) OR started_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~'))
ORDER BY started_at DESC, ref;
