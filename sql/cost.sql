-- What the sessions cost, as an estimate at list prices. On a subscription you pay otherwise.
--
-- Each request counts on the day that it was made, in your time zone, at the prices of that day.
-- Where some requests have no price, `cost_usd` is the sum of the others and `unpriced_requests` counts them.
-- @title Cost
-- @needs transcripts
-- @needs SELECT 1 FROM session_usage -- no transcript records its tokens; `obs source list` shows which are read
-- @param limit = 10 -- How many sessions to list; -1 lists them all.
-- @money cost_usd unpriced_requests sessions_without_tokens
-- @label cost_usd cost
-- @hide unpriced_requests

-- @common
WITH usage AS NOT MATERIALIZED (
  SELECT * FROM session_usage
  WHERE (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time)
    AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
),
without_tokens AS (
  SELECT session_id FROM sessions
  WHERE output_tokens IS NULL AND (agent IS NULL OR assistant_messages > 0) AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
    AND (coalesce(:since_time, :until_time) IS NULL OR session_id IN (
      SELECT session_id FROM active_spans
      WHERE last_active_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
    ))
);

-- @section total Total
-- @inline {cost_usd} for | {requests} request(s) in {sessions} session(s)
SELECT round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests,
  sum(requests) AS requests, count(DISTINCT session_id) AS sessions,
  (SELECT count(*) FROM without_tokens) AS sessions_without_tokens, (SELECT date FROM price_list) AS prices_of
FROM usage
HAVING count(*) > 0;

-- @section prices Prices
-- @inline an estimate at the list prices of {date} | ({others})
SELECT name, date, nullif(concat_ws('; ',
    iif(EXISTS (SELECT 1 FROM usage WHERE cost_source = 'config'), 'some prices are your own', NULL),
    iif(EXISTS (SELECT 1 FROM usage WHERE cost_source = 'agent'), 'some figures are the agent''s', NULL)
  ), '') AS others
FROM price_list
WHERE EXISTS (SELECT 1 FROM usage);

-- @section unpriced Not priced
-- @list {model} | {requests} request(s) | {reason}
SELECT coalesce(model, '(unknown)') AS model, sum(requests) AS requests,
  CASE
    WHEN model IS NULL THEN 'no model is recorded'
    WHEN input_tokens IS NULL THEN 'only the output is recorded'
    ELSE 'give its price under [prices] in your obs/config.toml'
  END AS reason
FROM usage
WHERE cost_usd IS NULL
GROUP BY model, reason
ORDER BY requests DESC, model;

-- @section uncounted Not counted
-- @inline {sessions} session(s) with no record of tokens
SELECT count(*) AS sessions FROM without_tokens HAVING count(*) > 0;

-- @section days By day
-- @chart bar day cost_usd
-- @show 14
SELECT date(time, 'localtime') AS day, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests,
  count(DISTINCT session_id) AS sessions, sum(requests) AS requests
FROM usage
GROUP BY day
ORDER BY day DESC;

-- @section projects By project
-- @chart bar project cost_usd
-- @show 10
SELECT project, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests,
  count(DISTINCT session_id) AS sessions, sum(requests) AS requests
FROM usage
GROUP BY project
ORDER BY cost_usd DESC, project;

-- @section models By model
-- @chart bar model cost_usd
-- @hide requests
-- @label input_tokens input
-- @label cached_tokens cache_read
-- @label cache_write_tokens cache_write
-- @label output_tokens output
SELECT model, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests, sum(requests) AS requests,
  sum(input_tokens) AS input_tokens, sum(cached_tokens) AS cached_tokens,
  sum(cache_write_tokens) AS cache_write_tokens, sum(output_tokens) AS output_tokens
FROM usage
GROUP BY model
ORDER BY cost_usd DESC, model;

-- @section sessions Costliest sessions
-- @chart bar title cost_usd
-- @max-rows :limit
-- @hide session_id, agent, started_at
SELECT s.session_id, s.short_id AS id, u.cost_usd, u.unpriced_requests, s.project, s.agent, s.started_at, s.title
FROM (SELECT session_id, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests FROM usage GROUP BY session_id) u
CROSS JOIN sessions s ON s.session_id = u.session_id
ORDER BY u.cost_usd DESC, s.session_id;
