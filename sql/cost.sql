-- What the sessions cost, as an estimate at list prices. On a subscription you pay otherwise.
--
-- Each request counts on the day that it was made, in your time zone, at the prices of that day.
-- Where some requests have no price, `cost_usd` is the sum of the others and `unpriced_requests` counts them.
-- `lower_bound` says that the transcripts recorded too few tokens.
-- @title Cost
-- @needs transcripts
-- @needs SELECT 1 FROM session_usage -- no transcript records its tokens -- `obs source list` shows which are read
-- @param limit = 10 -- How many sessions to list; -1 lists them all.
-- @money cost_usd unpriced_requests sessions_without_tokens lower_bound
-- @label cost_usd cost
-- @hide unpriced_requests, lower_bound
-- @include period, sessions, branches
-- @once without_tokens, spent

-- @common
WITH without_tokens AS (SELECT count(*) AS sessions FROM period_spans WHERE is_first AND lacks_tokens),
-- The usage without its times. Requests that have no price, or no input, stay apart from the others.
spent AS (
  SELECT session_id, project, work_branch, model, cost_source, sum(cost_usd) AS cost_usd, sum(requests) AS requests,
    sum(unpriced_requests) AS unpriced_requests, max(lower_bound) AS lower_bound, sum(input_tokens) AS input_tokens,
    sum(cached_tokens) AS cached_tokens, sum(cache_write_tokens) AS cache_write_tokens, sum(output_tokens) AS output_tokens
  FROM period_branch_usage
  GROUP BY session_id, work_branch, model, cost_source, input_tokens IS NULL
);

-- @section total Total
-- @inline {cost_usd} for | {requests} request(s) in {sessions} session(s)
SELECT round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests,
  sum(requests) AS requests, count(DISTINCT session_id) AS sessions,
  (SELECT sessions FROM without_tokens) AS sessions_without_tokens, (SELECT date FROM price_list) AS prices_of,
  max(lower_bound) AS lower_bound
FROM spent
HAVING count(*) > 0;

-- @section prices Prices
-- @inline an estimate at the list prices of {date} | ({others})
SELECT name, date, nullif(concat_ws('; ',
    iif(EXISTS (SELECT 1 FROM spent WHERE cost_source = 'config'), 'some prices are your own', NULL),
    iif(EXISTS (SELECT 1 FROM spent WHERE cost_source = 'file'), 'some prices are from your prices.json', NULL),
    iif(EXISTS (SELECT 1 FROM spent WHERE cost_source = 'agent'), 'some figures are the agent''s', NULL)
  ), '') AS others
FROM price_list
WHERE EXISTS (SELECT 1 FROM spent);

-- @section unpriced Not priced
-- @list {model} | {requests} request(s) | {reason}
SELECT coalesce(model, '(unknown)') AS model, sum(requests) AS requests,
  CASE
    WHEN model IS NULL THEN 'no model is recorded'
    WHEN input_tokens IS NULL THEN 'only the output is recorded'
    ELSE 'download LiteLLM''s prices.json, or give a price in config.toml'
  END AS reason
FROM spent
WHERE cost_usd IS NULL
GROUP BY model, reason
ORDER BY requests DESC, model;

-- @section download Newer prices
-- @inline save {url} as obs/prices.json in your config folder, usually ~/.config
SELECT 'https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json' AS url
WHERE EXISTS (SELECT 1 FROM spent WHERE cost_usd IS NULL AND model IS NOT NULL AND input_tokens IS NOT NULL);

-- @section uncounted Not counted
-- @inline {sessions} session(s) with no record of tokens
SELECT sessions FROM without_tokens WHERE sessions > 0;

-- @section days By day
-- @chart bar day cost_usd
-- @show 14
SELECT date(time, 'localtime') AS day, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests,
  count(DISTINCT session_id) AS sessions, sum(requests) AS requests, max(lower_bound) AS lower_bound
FROM period_usage
GROUP BY day
ORDER BY day DESC;

-- @section projects By project
-- @chart bar project cost_usd
-- @show 10
SELECT project, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests,
  count(DISTINCT session_id) AS sessions, sum(requests) AS requests, max(lower_bound) AS lower_bound
FROM spent
GROUP BY project
ORDER BY cost_usd DESC, project;

-- @section branches By branch
-- @chart bar branch cost_usd
-- @show 10
SELECT work_branch AS branch, project, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests,
  count(DISTINCT session_id) AS sessions, sum(requests) AS requests, max(lower_bound) AS lower_bound
FROM spent
GROUP BY project, work_branch
ORDER BY cost_usd DESC, project, work_branch;

-- @section models By model
-- @chart bar model cost_usd
-- @hide requests
-- @label input_tokens input
-- @label cached_tokens cache_read
-- @label cache_write_tokens cache_write
-- @label output_tokens output
SELECT model, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests, sum(requests) AS requests,
  sum(input_tokens) AS input_tokens, sum(cached_tokens) AS cached_tokens,
  sum(cache_write_tokens) AS cache_write_tokens, sum(output_tokens) AS output_tokens, max(lower_bound) AS lower_bound
FROM spent
GROUP BY model
ORDER BY cost_usd DESC, model;

-- @section sessions Costliest sessions
-- @chart bar title cost_usd
-- @max-rows :limit
-- @hide session_id, agent, started_at
SELECT s.session_id, s.short_id AS id, u.cost_usd, u.unpriced_requests, s.project, s.agent, s.started_at, s.title, u.lower_bound
FROM (
  SELECT session_id, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests, max(lower_bound) AS lower_bound
  FROM spent GROUP BY session_id
) u
CROSS JOIN sessions s ON s.session_id = u.session_id
ORDER BY u.cost_usd DESC, s.session_id;
