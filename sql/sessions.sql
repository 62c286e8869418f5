-- The latest sessions: what each was about, how long it took and how much it did.
--
-- A session is listed for every period in which it was active, with what it did and cost in that period.
-- `obs show` takes its `id`.
-- @title Sessions
-- @needs sessions
-- @param limit = 50 -- -1 lists them all.
-- @param all = 0 -- 1 adds the sessions in which nothing was said.
-- @max-rows :limit
-- @label minutes min
-- @hide session_id, agent, prompts, tool_calls, errors, cost_usd, unpriced_requests, lower_bound
-- @include period, sessions
WITH cut AS MATERIALIZED (
  SELECT session_id,
    (SELECT sum(finish - start) / 60.0 FROM period_spans p WHERE p.session_id = s.session_id) AS active_minutes,
    (SELECT count(*) FROM turns t WHERE t.session_id = s.session_id AND time >= since_time AND time < until_time) AS prompts,
    (SELECT count(*) FROM tool_calls c WHERE c.session_id = s.session_id AND time >= since_time AND time < until_time) AS tool_calls,
    (SELECT count(*) FROM period_errors e WHERE e.session_id = s.session_id) AS errors,
    (SELECT sum(cost_usd) FROM period_usage u WHERE u.session_id = s.session_id) AS cost_usd,
    (SELECT sum(unpriced_requests) FROM period_usage u WHERE u.session_id = s.session_id) AS unpriced_requests,
    (SELECT max(lower_bound) FROM period_usage u WHERE u.session_id = s.session_id) AS lower_bound
  FROM period CROSS JOIN period_sessions s
  WHERE NOT is_whole
)
SELECT s.session_id, short_id AS id, started_at,
  CAST(round(iif(is_whole, s.active_minutes, cut.active_minutes)) AS INTEGER) AS minutes, project, agent, title,
  iif(is_whole, s.user_messages, cut.prompts) AS prompts,
  iif(is_whole, s.tool_calls, cut.tool_calls) AS tool_calls,
  iif(is_whole, s.errors, cut.errors) AS errors,
  round(iif(is_whole, s.cost_usd, cut.cost_usd), 4) AS cost_usd,
  iif(is_whole, s.unpriced_requests, cut.unpriced_requests) AS unpriced_requests,
  iif(is_whole, s.lower_bound, cut.lower_bound) AS lower_bound
FROM period_sessions s LEFT JOIN cut ON cut.session_id = s.session_id
WHERE :all = 1 OR agent IS NULL OR user_messages > 0 OR assistant_messages > 0 OR s.tool_calls > 0
ORDER BY started_at DESC, ref;
