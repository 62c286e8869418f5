-- What you worked on: each project's hours and cost, its main sessions, and the files changed most.
--
-- Hours are time worked within the period. Time in which several sessions ran counts once, so the projects' hours
-- can add up to more than the total.
-- @title Work
-- @needs sessions
-- @param limit = 5 -- How many sessions and files to list for each project; -1 lists them all.
-- @money cost_usd unpriced_requests sessions_without_tokens lower_bound
-- @label cost_usd cost
-- @hide unpriced_requests, sessions_without_tokens, lower_bound
-- @include period, sessions

-- @section total Total
-- @inline {since} to {until}: | {hours} hours in {sessions} session(s) | for {cost_usd} at list prices | (no price for {unpriced_models:40})
SELECT coalesce(:since, date(start, 'unixepoch', 'localtime')) AS since, coalesce(:until, date(last_active_at, 'localtime')) AS until,
  hours, sessions, cost_usd, unpriced_requests, sessions_without_tokens, unpriced_models,
  iif(cost_usd IS NULL, NULL, (SELECT date FROM price_list)) AS prices_of, lower_bound
FROM period_total;

-- @section projects Projects
-- @chart bar project hours
SELECT project, hours, cost_usd, unpriced_requests, sessions, sessions_without_tokens, lower_bound
FROM period_projects
ORDER BY seconds DESC, project;

-- @section sessions Main sessions
-- @max-rows :limit project
-- @hide session_id, agent, started_at
-- @label minutes min
SELECT project, session_id, id, minutes, cost_usd, unpriced_requests, agent, started_at, title, lower_bound
FROM period_work
WHERE title IS NOT NULL
ORDER BY sum(seconds) OVER (PARTITION BY project) DESC, project, seconds DESC, session_id;

-- @section files Files changed most
-- @max-rows :limit project
SELECT project, writes, sessions, file
FROM period_written_files
ORDER BY sum(writes) OVER (PARTITION BY project) DESC, project, writes DESC, file;
