-- What opened and closed, what is waiting, and what the agents did.
--
-- Dates choose what is new, what closed and the activity. The queue is always today's.
-- CROSS JOIN fixes the order of a join, and `+column` keeps SQLite from an index that would be slower.
-- @title Weekly review
-- @lines 48
-- @param internal = 1 -- 0 leaves out the entries whose type says `internal`, for sharing.
-- @money cost_usd unpriced_requests sessions_without_tokens lower_bound
-- @label cost_usd cost
-- @include sessions

-- @common
WITH projects AS MATERIALIZED (SELECT count(DISTINCT project) > 1 AS several FROM stores),
notes AS NOT MATERIALIZED (
  -- `label` is what `obs show` takes.
  SELECT *, coalesce(iif((SELECT several FROM projects), project || '#' || id, id), ref) AS label
  FROM observations
  WHERE copy_of IS NULL AND (:internal = 1 OR coalesce(type, '') NOT LIKE '%internal%') AND (:project IS NULL OR project = :project)
),
-- A path names a file of its own project; a skill is the same everywhere, however it is spelt.
aims AS NOT MATERIALIZED (
  SELECT o.ref, o.label, o.store, o.number, o.status, o.date, o.closed_on,
    iif(t.skill_key IS NULL AND (SELECT several FROM projects), o.project || ': ' || t.target, t.target) AS target,
    coalesce(t.skill_key, o.project || '/' || t.target) AS aim
  FROM notes o CROSS JOIN observation_targets t ON t.ref = o.ref
),
usual AS (
  SELECT coalesce(:since, date(until, '-6 days')) AS since, until
  FROM (SELECT coalesce(:until, max(:today, coalesce(:since, ''))) AS until)
),
-- With no dates given, each store's period starts on the day of its last review.
store_periods AS MATERIALIZED (
  SELECT store, last_review, review_unfinished, since, until,
    date(since, format('-%d days', julianday(until) - julianday(since) + 1)) AS before
  FROM (
    SELECT store, last_review, review_unfinished, until,
      iif(coalesce(:since, :until) IS NULL AND last_review <= :today, last_review, since) AS since
    FROM stores, usual
    WHERE :project IS NULL OR project = :project
  )
),
-- What belongs to no store is counted over the longest of those periods.
period AS MATERIALIZED (
  SELECT since, until,
    coalesce(:since_time, datetime(since, 'utc')) AS since_time,
    coalesce(:until_time, datetime(until, '+1 day', 'utc')) AS until_time
  FROM (SELECT coalesce((SELECT min(since) FROM store_periods), since) AS since, until FROM usual)
);

-- @section period Period
-- @inline {since} to {until} | ({only:40})
-- @show 4
-- @wants SELECT 1 WHERE :agent IS NULL -- --agent narrows only what comes from sessions
SELECT since, until, iif((SELECT count(DISTINCT since) FROM store_periods) > 1, group_concat(store, ', ' ORDER BY store), NULL) AS only
FROM (SELECT store, since, until FROM store_periods UNION ALL SELECT NULL, since, until FROM period)
GROUP BY since
ORDER BY since;

-- @section activity Activity
-- @needs sessions
-- @inline {sessions} session(s) | ({hours} hours) | for {cost_usd} at list prices | (no price for {unpriced_models:40})
SELECT sessions, hours, cost_usd, unpriced_requests, sessions_without_tokens, unpriced_models,
  iif(cost_usd IS NULL, NULL, (SELECT date FROM price_list)) AS prices_of, lower_bound
FROM period_total;

-- @section idle Activity
-- @inline no session in this period; the latest was on {latest}
SELECT date(max(last_active_at), 'localtime') AS latest
FROM active_spans
WHERE NOT EXISTS (SELECT 1 FROM period_spans) AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
HAVING latest IS NOT NULL;

-- @section stores Stores, with the change from the period before
-- @needs observations
-- @hide since, until, new_before, closed_before, undated, last_review, review_due
WITH counts AS (
  SELECT o.store,
    sum(status = 'open') AS open,
    sum(status = 'parked') AS parked,
    count(*) FILTER (WHERE date BETWEEN since AND until) AS new,
    count(*) FILTER (WHERE closed_on BETWEEN since AND until) AS closed,
    count(*) FILTER (WHERE date >= before AND date < since) AS new_before,
    count(*) FILTER (WHERE closed_on >= before AND closed_on < since) AS closed_before,
    sum(status NOT IN ('open', 'parked') AND closed_on IS NULL) AS undated
  FROM notes o CROSS JOIN store_periods p ON o.store = p.store
  GROUP BY o.store
),
totals AS (
  SELECT p.*,
    coalesce(open, 0) AS open, coalesce(parked, 0) AS parked, coalesce(new, 0) AS new, coalesce(closed, 0) AS closed,
    coalesce(new_before, 0) AS new_before, coalesce(closed_before, 0) AS closed_before, coalesce(undated, 0) AS undated,
    coalesce(open, 0) > 0 AND coalesce(last_review <= date(:today, '-7 days'), 1) AS review_due
  FROM store_periods p LEFT JOIN counts USING (store)
)
SELECT store, open, parked, new, closed,
  format('%+d new, %+d closed', new - new_before, closed - closed_before) AS change,
  CASE WHEN review_unfinished THEN 'unfinished' WHEN review_due THEN 'due' ELSE 'not due' END AS review,
  since, until, new_before, closed_before, undated, last_review, review_due
FROM totals
ORDER BY store;

-- @section opened Opened
-- @unfold issue, improvement
-- @list {label} | {title} | {since_then}
-- @show 5
SELECT id, title, date, status, area, o.store, ref, label, nullif(status, 'open') AS since_then,
  coalesce(issue, iif(improvement IS NULL, body, NULL)) AS issue, improvement
FROM notes o CROSS JOIN store_periods p ON p.store = o.store
WHERE date >= (SELECT since FROM period) AND date BETWEEN p.since AND p.until
ORDER BY date DESC, number DESC, ref;

-- @section closed Closed
-- @unfold resolution
-- @list {label} | {title} | {status}
-- @show 4
SELECT id, title, status, closed_on, closed_on_source, resolution, o.store, ref, label
FROM notes o CROSS JOIN store_periods p ON p.store = o.store
WHERE closed_on >= (SELECT since FROM period) AND closed_on BETWEEN p.since AND p.until
ORDER BY closed_on DESC, number DESC, ref;

-- @section queue Open queue, by week
-- @chart line
-- @show 0
WITH weeks(ago) AS (SELECT 0 UNION ALL SELECT ago + 7 FROM weeks WHERE ago < 77),
days AS MATERIALIZED (SELECT date(until, format('-%d days', ago)) AS day FROM weeks, period),
stays AS MATERIALIZED (
  SELECT coalesce(date, '') AS start, coalesce(closed_on, '9999') AS finish, count(*) AS entries
  FROM notes WHERE +status = 'open' OR closed_on > (SELECT min(day) FROM days)
  GROUP BY start, finish
)
SELECT day, (SELECT coalesce(sum(entries), 0) FROM stays WHERE start <= day AND finish > day) AS open
FROM days
WHERE EXISTS (SELECT 1 FROM stays)
ORDER BY day;

-- @section targets Top targets
-- @list {open} open | {target} | {ids:30}
-- @chart bar target open
-- @max-rows 5
SELECT iif(min(target) = max(target), min(target), aim) AS target, count(*) AS open, min(date) AS oldest,
  group_concat(label, ' ' ORDER BY number, ref) AS ids
FROM (SELECT aim, ref, label, number, date, min(target) AS target FROM aims WHERE +status = 'open' GROUP BY aim, ref)
GROUP BY aim
ORDER BY open DESC, oldest NULLS LAST, aim;

-- @section oldest Oldest open
-- @unfold issue, improvement
-- @list {label} | {title} | {days} day(s)
-- @max-rows 5
SELECT id, title, date, CAST(julianday(:today) - julianday(date) AS INTEGER) AS days, store, ref, label,
  coalesce(issue, iif(improvement IS NULL, body, NULL)) AS issue, improvement
FROM notes
WHERE status = 'open'
ORDER BY date NULLS LAST, number, ref;

-- @section parked Parked
-- @unfold issue, improvement
-- @list {label} | {title} | {condition}
SELECT id, title, parked_until, date, store, ref, label, coalesce('until: ' || parked_until, 'no condition') AS condition,
  coalesce(issue, iif(improvement IS NULL, body, NULL)) AS issue, improvement
FROM notes
WHERE status = 'parked'
ORDER BY parked_until, number, ref;

-- @section repeats Seen before
-- @list {label} | {title} | like {earlier_label}, {earlier_status}
-- @show 2
SELECT id, title, earlier_id, earlier_status, earlier_title, score, ref, earlier_ref, label, earlier_label
FROM (
  SELECT o.id, o.title, o.ref, o.label, round(s.score, 2) AS score,
    c.id AS earlier_id, c.status AS earlier_status, c.title AS earlier_title, c.ref AS earlier_ref, c.label AS earlier_label,
    row_number() OVER (PARTITION BY o.ref ORDER BY s.score DESC, c.ref) AS place
  FROM notes o CROSS JOIN similar(o.ref, 0.3) s CROSS JOIN notes c ON c.ref = s.ref
  WHERE +o.status = 'open' AND +c.status IN ('actioned', 'declined')
    AND EXISTS (SELECT 1 FROM observations WHERE status IN ('actioned', 'declined'))
)
WHERE place = 1
ORDER BY score DESC, ref;

-- @section friction Not logged
-- @list {ref} | {theme} | in {sessions} recent session(s)
-- @max-rows 3
-- A week alone shows few repeats, so themes are found over the month before it too.
-- The LIMIT has SQLite test for sessions first, so that an empty period reads no prompts.
SELECT coalesce(call || ': ' || words, words, call, tool) AS theme, kind, times, sessions, skill_key AS skill, last_seen,
  iif(row_number() OVER (ORDER BY number) <= 3, short_ref(ref), ref) AS ref
FROM (SELECT * FROM period WHERE EXISTS (SELECT 1 FROM period_spans) LIMIT 1)
CROSS JOIN themes(datetime(since_time, '-30 days'), until_time, :project, :agent)
WHERE state IN ('relapsed', 'unlogged') AND last_seen >= since_time
ORDER BY number;

-- @section findings Findings
-- @list {id} | {title} | {triage:60}
-- @show 2
SELECT coalesce(t.lineage, f.ref) AS id, f.title, f.triage, f.created_at, f.ref
FROM period
CROSS JOIN findings f ON f.created_at >= since_time AND f.created_at < until_time
CROSS JOIN traces t ON t.path = f.path
WHERE :project IS NULL OR f.project = :project
ORDER BY f.created_at DESC, f.ref;

-- @section projects Projects
-- @list {project} | {hours} hours | {cost_usd} | {sessions} session(s)
-- @show 3
SELECT project, hours, cost_usd, unpriced_requests, sessions, sessions_without_tokens, lower_bound
FROM (SELECT *, count(*) OVER () AS projects FROM period_projects)
-- With one project, this would only repeat the activity.
WHERE projects > 1
ORDER BY seconds DESC, project;

-- @section work Worked on
-- @list {id} | {title} | {minutes} min | {cost_usd}
-- @show 3
SELECT session_id, id, project, title, minutes, cost_usd, unpriced_requests, lower_bound
FROM period_work
WHERE title IS NOT NULL
ORDER BY seconds DESC, session_id;

-- @section files Changed most
-- @list {writes} write(s) | {file}
-- @show 2
SELECT project, file, writes FROM period_written_files ORDER BY writes DESC, project, file;

-- @section errors Tool errors
-- @needs sessions
-- @needs transcripts
-- @list {times} times | {error} | in {sessions} session(s)
-- @show 2
SELECT signature AS error, count(*) AS times, count(DISTINCT session_id) AS sessions, max(time) AS last_seen, min(ref) AS ref
FROM period_errors
WHERE signature IS NOT NULL
GROUP BY signature
HAVING times > 1
ORDER BY times DESC, signature;

-- @section days Sessions, by day
-- @needs sessions
-- @chart line
-- @show 0
WITH days(day) AS (
  SELECT max(since, date(until, '-90 days')) FROM period
  UNION ALL SELECT date(day, '+1 day') FROM days, period WHERE day < until
),
recent AS MATERIALIZED (
  SELECT session_id, date(started_at, 'localtime') AS first_day, date(last_active_at, 'localtime') AS last_day FROM period_spans
)
SELECT day, (SELECT count(DISTINCT session_id) FROM recent WHERE first_day <= day AND last_day >= day) AS sessions
FROM days
WHERE EXISTS (SELECT 1 FROM recent)
ORDER BY day;

-- @section areas Open by area
-- @inline {area} | {open}
-- @show 6
SELECT coalesce(area, '(none)') AS area, count(*) AS open
FROM notes
WHERE +status = 'open' AND dialect = 'schema'
GROUP BY 1
ORDER BY open DESC, 1;

-- @section relapses After a fix
-- @inline {target} | ({ids:15})
-- @show 3
WITH arrivals AS MATERIALIZED (
  SELECT aim, ref, label, number, date, min(target) AS target
  FROM aims a CROSS JOIN store_periods p ON p.store = a.store
  WHERE +status = 'open' AND date >= (SELECT since FROM period) AND date BETWEEN p.since AND p.until
  GROUP BY aim, ref
),
fixes AS MATERIALIZED (
  SELECT aim, min(coalesce(closed_on, date)) AS fixed_on
  FROM aims
  WHERE +status = 'actioned' AND aim IN (SELECT aim FROM arrivals)
  GROUP BY aim
)
SELECT iif(min(target) = max(target), min(target), aim) AS target, fixed_on, count(*) AS new,
  group_concat(label, ' ' ORDER BY number, ref) AS ids
FROM arrivals JOIN fixes USING (aim)
WHERE date > fixed_on
GROUP BY aim
ORDER BY new DESC, aim;

-- @section proposals Proposed
-- @inline {skill} | ({ids:15})
-- @show 3
SELECT min(skill) AS skill, count(*) AS proposals, group_concat(label, ' ' ORDER BY number, ref) AS ids
FROM (
  SELECT coalesce(p.skill_key, p.skill) AS key, min(p.skill) AS skill, o.ref, label, number
  FROM observation_proposals p CROSS JOIN notes o ON o.ref = p.ref
  WHERE +status IN ('open', 'parked')
  GROUP BY key, o.ref
)
GROUP BY key
HAVING proposals > 1
ORDER BY proposals DESC, key;

-- @section skills Skills used
-- @needs sessions
-- @inline {skill} | {sessions}
-- @max-rows 5
SELECT skill_key AS skill, count(*) AS sessions
FROM period_skills
WHERE skill_key IS NOT NULL
GROUP BY skill_key
ORDER BY sessions DESC, skill;

-- @section corrections Corrections
-- @inline {skill} | {corrections}
-- @show 5
SELECT coalesce(skill_key, '(no skill)') AS skill, count(*) AS corrections
FROM period CROSS JOIN feedback ON time >= since_time AND time < until_time
WHERE type = 'correction' AND (:project IS NULL OR project = :project)
GROUP BY skill_key
ORDER BY corrections DESC, skill;

-- @section undated Undated
-- @inline {closures} closure(s) without a date, counted in no period
SELECT count(*) AS closures
FROM notes
WHERE +status IN ('actioned', 'declined', 'superseded') AND closed_on IS NULL
HAVING closures > 0;

-- @section problems Problems
-- @inline {errors} error(s) and {warnings} warning(s) in {files} file(s); run obs check
SELECT sum(severity = 'error') AS errors, sum(severity = 'warning') AS warnings, count(DISTINCT path) AS files
FROM problems
WHERE :project IS NULL OR project = :project
HAVING files > 0;
