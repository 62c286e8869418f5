-- What you worked on: each project's hours and cost, its main sessions, and the files changed most.
--
-- Hours are time worked within the period. Time in which several sessions ran counts once, so the projects' hours
-- can add up to more than the total.
-- @title Work
-- @needs sessions
-- @param limit = 5 -- How many sessions and files to list for each project; -1 lists them all.
-- @money cost_usd unpriced_requests sessions_without_tokens
-- @label cost_usd cost
-- @hide unpriced_requests, sessions_without_tokens

-- @common
WITH spans AS NOT MATERIALIZED (
  SELECT session_id, project, agent, last_active_at,
    previous_active_at IS NULL OR previous_active_at < :since_time AS is_first,
    unixepoch(max(started_at, coalesce(:since_time, ''))) AS start,
    unixepoch(min(ended_at, coalesce(:until_time, '9999~'))) AS finish,
    agent IS NULL OR (SELECT output_tokens IS NULL AND assistant_messages > 0 FROM sessions s WHERE s.session_id = a.session_id) AS lacks_tokens
  FROM active_spans a
  WHERE last_active_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
    AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
),
usage AS NOT MATERIALIZED (
  SELECT * FROM session_usage
  WHERE (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time)
    AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
);

-- @section total Total
-- @inline {since} to {until}: | {hours} hours in {sessions} session(s) | for {cost_usd} at list prices | (no price for {unpriced_models:40})
WITH spent AS (
  SELECT round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests,
    group_concat(DISTINCT model ORDER BY model) FILTER (WHERE cost_usd IS NULL) AS unpriced_models
  FROM usage
)
SELECT coalesce(:since, date(min(start), 'unixepoch', 'localtime')) AS since,
  coalesce(:until, date(max(last_active_at), 'localtime')) AS until,
  round(covered_seconds(start, finish) / 3600.0, 1) AS hours, count(*) FILTER (WHERE is_first) AS sessions, cost_usd, unpriced_requests,
  count(*) FILTER (WHERE is_first AND lacks_tokens) AS sessions_without_tokens, unpriced_models,
  iif(cost_usd IS NULL, NULL, (SELECT date FROM price_list)) AS prices_of
FROM spent CROSS JOIN spans
HAVING count(*) > 0;

-- @section projects Projects
-- @chart bar project hours
WITH times AS (
  SELECT project, covered_seconds(start, finish) AS seconds, count(*) FILTER (WHERE is_first) AS sessions,
    count(*) FILTER (WHERE is_first AND lacks_tokens) AS sessions_without_tokens
  FROM spans
  GROUP BY project
),
spent AS MATERIALIZED (
  SELECT project, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests FROM usage GROUP BY project
)
SELECT t.project, round(seconds / 3600.0, 1) AS hours, cost_usd, unpriced_requests, sessions, sessions_without_tokens
FROM times t LEFT JOIN spent ON spent.project IS t.project
ORDER BY seconds DESC, t.project;

-- @section sessions Main sessions
-- @max-rows :limit project
-- @hide session_id, agent, started_at
-- @label minutes min
WITH times AS (
  SELECT session_id, sum(finish - start) AS seconds FROM spans WHERE agent IS NOT NULL GROUP BY session_id
),
spent AS MATERIALIZED (
  SELECT session_id, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests FROM usage GROUP BY session_id
)
SELECT s.project, s.session_id, s.short_id AS id, CAST(round(seconds / 60.0) AS INTEGER) AS minutes,
  spent.cost_usd, spent.unpriced_requests, s.agent, s.started_at, s.title
FROM times t CROSS JOIN sessions s ON s.session_id = t.session_id LEFT JOIN spent ON spent.session_id = t.session_id
WHERE s.title IS NOT NULL
ORDER BY sum(seconds) OVER (PARTITION BY s.project) DESC, s.project, seconds DESC, s.session_id;

-- @section files Files changed most
-- @max-rows :limit project
-- An absolute path lies outside the project, as an agent's plans and scratch files do.
-- A session that reaches beyond the period counts by its single edits, which are slower to read.
WITH worked AS MATERIALIZED (
  SELECT session_id, started_at >= coalesce(:since_time, '') AND ended_at < coalesce(:until_time, '9999~') AS is_within
  FROM sessions WHERE session_id IN (SELECT session_id FROM spans WHERE agent IS NOT NULL)
),
touched AS (
  SELECT session_id, project, project_file AS file, writes FROM session_files
  WHERE writes > 0 AND session_id IN (SELECT session_id FROM worked WHERE is_within)
  UNION ALL
  SELECT session_id, project, file, count(*) FROM edits
  WHERE session_id IN (SELECT session_id FROM worked WHERE NOT is_within) AND coalesce(time >= :since_time, 1) AND coalesce(time < :until_time, 1)
  GROUP BY session_id, file
)
SELECT project, sum(writes) AS writes, count(*) AS sessions, file
FROM touched
WHERE file NOT GLOB '/*' AND file NOT GLOB '?:/*'
GROUP BY project, file
ORDER BY sum(sum(writes)) OVER (PARTITION BY project) DESC, project, writes DESC, file;
