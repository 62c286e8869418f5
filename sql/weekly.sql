-- Hours and cost, what shipped, what went wrong, and what to change.
--
-- Dates choose what is new, what closed and the activity. The queue is always today's.
-- CROSS JOIN fixes the order of a join, and `+column` keeps SQLite from an index that would be slower.
-- @title Weekly review
-- @lines 42
-- @param internal = 1 -- 0 leaves out the entries whose type says `internal`, for sharing.
-- @param limit = 5 -- How many themes and oldest entries; -1 lists them all.
-- @money cost_usd unpriced_requests sessions_without_tokens lower_bound
-- @label cost_usd cost
-- @include sessions, branches, failures
-- @once bounds, period_commits, branch_usage, deliveries, worded_efforts, slips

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
bounds AS (
  SELECT since, until,
    coalesce(:since_time, datetime(since, 'utc')) AS since_time,
    coalesce(:until_time, datetime(until, '+1 day', 'utc')) AS until_time
  FROM (SELECT coalesce((SELECT min(since) FROM store_periods), since) AS since, until FROM usual)
),
-- The LIMIT tells SQLite that this is one row, for which no index is worth building.
period AS (SELECT * FROM bounds LIMIT 1),
branch_usage AS MATERIALIZED (
  SELECT session_id, project, time, nullif(work_branch, 'HEAD') AS branch, sum(requests) AS requests, sum(cost_usd) AS cost_usd,
    sum(unpriced_requests) AS unpriced_requests, max(lower_bound) AS lower_bound
  FROM period_branch_usage
  GROUP BY session_id, time, work_branch
),
session_branches AS MATERIALIZED (
  SELECT session_id, max(branch) AS branch, min(coalesce(branch, '')) < max(branch) AS has_several FROM branch_usage GROUP BY session_id
),
-- Only requests say which branch a time belongs to. In a session with several, each quarter of an hour that has
-- requests reaches to the next such quarter, and its branches share it by their requests.
quarters AS (
  SELECT session_id, branch,
    iif(rank() OVER in_order = 1, 0, unixepoch(time)) AS start,
    coalesce(unixepoch(first_value(time) OVER (in_order GROUPS BETWEEN 1 FOLLOWING AND 1 FOLLOWING)), 1e12) AS finish,
    1.0 * requests / sum(requests) OVER (in_order GROUPS CURRENT ROW) AS share,
    1.0 * sum(requests) OVER (PARTITION BY session_id, time ORDER BY branch) / sum(requests) OVER (in_order GROUPS CURRENT ROW) AS reach
  FROM branch_usage
  WHERE session_id IN (SELECT session_id FROM session_branches WHERE has_several)
  WINDOW in_order AS (PARTITION BY session_id ORDER BY time)
),
stretches AS (
  SELECT a.session_id, a.project,
    CASE WHEN b.has_several THEN q.branch WHEN b.session_id IS NOT NULL THEN b.branch
      ELSE (SELECT nullif(branch, 'HEAD') FROM sessions WHERE session_id = a.session_id)
    END AS branch,
    max(a.start, coalesce(q.start, 0)) AS start, min(a.finish, coalesce(q.finish, 1e12)) AS finish,
    coalesce(share, 1) AS share, coalesce(reach, 1) AS reach
  FROM period_spans a
  LEFT JOIN session_branches b ON b.session_id = a.session_id
  LEFT JOIN quarters q ON q.session_id = a.session_id AND q.start <= a.finish AND q.finish > a.start
  WHERE a.agent IS NOT NULL
),
-- Each commit and pull request. An amended or rebased commit counts once, and so does a pull request in several sessions.
deliveries AS MATERIALIZED (
  SELECT coalesce(elsewhere, project) AS project, branch, subject, sha, NULL AS url, max(time) AS time, session_id, ref
  FROM period_commits k
  -- A rebase only repeats commits that were made before.
  WHERE branch IS NOT NULL OR command <> 'rebase'
  GROUP BY 1, branch, coalesce(subject, sha, ref)
  UNION ALL
  SELECT coalesce((SELECT elsewhere FROM period_commits WHERE session_id = r.session_id AND branch = r.branch), r.project),
    r.branch, (SELECT max(title) FROM pull_requests WHERE url = r.url), NULL, url, time, session_id, ref
  FROM period CROSS JOIN (SELECT *, min(time) FROM pull_requests GROUP BY url) r ON time >= since_time AND time < until_time
  WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
),
-- A branch is one piece of work. The main branch is not, so there each session that made no commit on it stands `alone`.
efforts AS MATERIALIZED (
  SELECT project, max(branch) AS branch,
    iif((branch IS NULL OR branch IN main_branches) AND (session_id, coalesce(project, ''), coalesce(branch, ''))
      NOT IN (SELECT session_id, coalesce(project, ''), coalesce(branch, '') FROM deliveries), session_id, NULL) AS alone,
    coalesce(covered_seconds(start, finish), 0) AS seconds, round(sum(cost_usd), 4) AS cost_usd,
    sum(unpriced_requests) AS unpriced_requests, max(lower_bound) AS lower_bound, json_group_array(DISTINCT session_id) AS session_ids
  FROM (
    SELECT session_id, project, branch, CAST(round(start + (finish - start) * (reach - share)) AS INTEGER) AS start,
      CAST(round(start + (finish - start) * reach) AS INTEGER) AS finish, NULL AS cost_usd, NULL AS unpriced_requests, NULL AS lower_bound
    FROM stretches
    UNION ALL
    SELECT session_id, project, branch, NULL, NULL, sum(cost_usd), sum(unpriced_requests), max(lower_bound)
    FROM branch_usage GROUP BY session_id, branch
  )
  GROUP BY project, alone, iif(alone IS NULL, branch, NULL)
),
-- The same, worded for the page. The project is named only where there are several.
worded_efforts AS (
  SELECT *, round(seconds / 3600.0, 1) AS hours,
    CASE WHEN seconds >= 3570 THEN format('%.1f hours', seconds / 3600.0) ELSE format('%.0f min', max(1, seconds / 60.0)) END AS duration,
    min(project) OVER () <> max(project) OVER () AS has_projects, sum(seconds) OVER (PARTITION BY project) AS project_seconds
  FROM efforts
),
-- A slip is an agent's mistake with its own tools: any failure outside the shell, and in it a wrong path, flag or quote.
slips AS (
  SELECT ref, session_id, time FROM period_errors
  WHERE NOT is_shell AND tool <> 'write_stdin'
    OR signature LIKE '%no such file or directory%' OR signature LIKE '%directory not found'
    OR signature LIKE '%unknown flag%' OR signature LIKE '%unknown option%' OR signature LIKE '%unrecognized argument%'
    OR signature LIKE '%parse error near%' OR signature LIKE '%syntax error near%' OR signature LIKE '%no matches found%'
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
-- @inline {sessions} session(s) | ({hours} hours) | for {cost_usd} at list prices | (no price for {unpriced_models:100})
SELECT sessions, hours, cost_usd, unpriced_requests, sessions_without_tokens, unpriced_models,
  iif(cost_usd IS NULL, NULL, (SELECT date FROM price_list)) AS prices_of, lower_bound
FROM period_total;

-- @section idle Activity
-- @inline no session in this period; the latest was on {latest}: | obs weekly {flags}
SELECT date(max(last_active_at), 'localtime') AS latest,
  concat_ws(' ', strftime('--week %G-W%V', max(last_active_at), 'localtime'),
    '--project ' || iif(:project GLOB '*[^A-Za-z0-9._-]*', '''' || replace(:project, '''', '''\''''') || '''', :project),
    '--agent ' || :agent) AS flags
FROM active_spans
WHERE NOT EXISTS (SELECT 1 FROM period_spans) AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
HAVING latest IS NOT NULL;

-- @section before Period before
-- @inline {counted} | ({hours} hours) | for {cost_usd}
-- @hide counted, unpriced_requests, lower_bound
WITH earlier AS MATERIALIZED (
  SELECT first_day, last_day, datetime(first_day, 'utc') AS since_time, since_time AS until_time
  FROM (SELECT date(since, format('-%d days', julianday(until) - julianday(since) + 1)) AS first_day, date(since, '-1 day') AS last_day, since_time FROM period)
)
SELECT count(DISTINCT session_id) AS sessions,
  round(covered_seconds(unixepoch(max(started_at, since_time)), unixepoch(min(ended_at, until_time))) / 3600.0, 1) AS hours,
  cost_usd, unpriced_requests, lower_bound, (SELECT first_day FROM earlier) AS since, (SELECT last_day FROM earlier) AS until,
  CASE count(DISTINCT session_id) WHEN 0 THEN 'no sessions' WHEN 1 THEN '1 session' ELSE count(DISTINCT session_id) || ' sessions' END AS counted
FROM (
  SELECT round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests, max(lower_bound) AS lower_bound
  FROM earlier CROSS JOIN session_usage ON time >= since_time AND time < until_time
  WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
)
CROSS JOIN earlier CROSS JOIN active_spans ON last_active_at >= since_time AND started_at < until_time
WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
HAVING count(*) > 0 OR EXISTS (SELECT 1 FROM period_spans);

-- @section projects Projects
-- @inline {project} | {hours} hours | for {cost_usd}
-- @show 5
SELECT project, hours, cost_usd, unpriced_requests, sessions, sessions_without_tokens, lower_bound
FROM (SELECT *, count(*) OVER () AS projects FROM period_projects)
-- With one project, this would only repeat the activity.
WHERE projects > 1
ORDER BY seconds DESC, project;

-- @section shipped What shipped
-- @group {place} | {commits} commit(s) | {duration} | {cost_usd}
-- @list {subject:100} | {url} | {commit_ref}
-- @show 8
-- @hide place, commits, duration, unpriced_requests, lower_bound, session_id, commit_ref
SELECT d.project, d.branch, coalesce(subject, iif(url IS NULL, 'A commit', 'Pull request')) AS subject, sha, url, time, hours, cost_usd,
  short_ref(ref) AS ref,
  concat(iif(max(has_projects) OVER () OR d.project NOT IN (SELECT project FROM worded_efforts), d.project || ': ', NULL),
    coalesce(d.branch, 'no branch')) AS place,
  nullif(sum(url IS NULL) OVER branches, 0) AS commits, duration, unpriced_requests, lower_bound, session_id,
  iif(url IS NULL, short_ref(ref), NULL) AS commit_ref
FROM deliveries d
LEFT JOIN worded_efforts e ON e.project IS d.project AND e.branch IS d.branch AND alone IS NULL
WINDOW branches AS (PARTITION BY d.project, d.branch)
-- Within a branch, the first commits say what it is for. Merges say least.
ORDER BY max(project_seconds) OVER (PARTITION BY d.project) DESC, d.project, d.branch IS NULL, seconds DESC, d.branch,
  url IS NULL, d.subject IS NULL OR d.subject LIKE 'Merge %', time, d.ref;

-- @section uncommitted Other work, with no commit by an agent
-- @list {duration} | {work:70} | {cost_usd} | {id}
-- @show 4
-- @hide work, duration, unpriced_requests, lower_bound, session_id
-- Work without a branch of its own is named by its session's title. A title that is only the first prompt says less than
-- the files that were edited.
SELECT e.project, e.branch, s.title, json_array_length(session_ids) AS sessions, hours, e.cost_usd, s.short_id AS id,
  concat(iif(has_projects, e.project || ': ', NULL), CASE
    WHEN alone IS NULL THEN e.branch
    WHEN substr(s.title, 1, 12) <> substr(ltrim(replace(s.first_prompt, char(10), ' ')), 1, 12) THEN s.title
    ELSE coalesce((
      SELECT 'Edits to ' || group_concat(name, ', ' ORDER BY place) FILTER (WHERE place <= 2)
        || iif(count(*) > 2, format(' and %d more', count(*) - 2), '')
      FROM (
        SELECT substr(file, length(rtrim(file, replace(file, '/', ''))) + 1) AS name, row_number() OVER (ORDER BY count(*) DESC, file) AS place
        FROM period CROSS JOIN file_uses f
        WHERE f.session_id = alone AND kind = 'write' AND time >= since_time AND time < until_time
          AND file NOT GLOB '/*' AND file NOT GLOB '?:/*'
          AND coalesce((SELECT nullif(branch, 'HEAD') FROM tool_calls WHERE ref = f.ref), 'main') IN main_branches
        GROUP BY file
      )
    ), 'Asked: ' || s.title, e.branch, 'untitled')
  END) AS work,
  duration, e.unpriced_requests, e.lower_bound, s.session_id
FROM worded_efforts e
CROSS JOIN sessions s ON s.session_id = (
  SELECT value FROM json_each(session_ids) CROSS JOIN sessions ON session_id = value ORDER BY active_minutes DESC, value
)
WHERE alone IS NOT NULL OR NOT EXISTS (SELECT 1 FROM deliveries d WHERE d.project IS e.project AND d.branch IS e.branch)
ORDER BY seconds DESC, s.session_id, e.branch;

-- @heading What went wrong
-- @section rules Rules broken
-- @list {rule} | {broken} time(s) | in {sessions} session(s) | {ref}
-- @show 3
-- The LIMIT has SQLite test for rules and sessions first, so that without them nothing is replayed.
SELECT rule, count(*) AS broken, count(DISTINCT session_id) AS sessions, max(time) AS last_seen, short_ref(ref) AS ref
FROM (SELECT * FROM period WHERE EXISTS (SELECT 1 FROM rules) AND EXISTS (SELECT 1 FROM period_spans) LIMIT 1)
CROSS JOIN rule_chances(NULL, since_time, until_time, :project, :agent)
WHERE verdict = 'broken'
GROUP BY rule
ORDER BY broken DESC, rule;

-- @section stops Friction
-- @inline {what} | ({ref})
SELECT kind, count(*) AS times, count(DISTINCT session_id) AS sessions, max(time) AS last_seen, short_ref(ref) AS ref,
  format(CASE kind
    WHEN 'rejection' THEN '%d refused call%s'
    WHEN 'interrupt' THEN '%d interruption%s'
    WHEN 'loop' THEN '%d retry loop%s'
    ELSE '%d likely correction%s, judged by wording'
  END, count(*), iif(count(*) = 1, '', 's')) AS what
FROM period CROSS JOIN friction ON time >= since_time AND time < until_time
WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
GROUP BY kind
ORDER BY kind = 'correction', times DESC, kind;

-- @section failures Failures
-- @list {times}× | {error:80} | {sessions} session(s) | {ref}
-- @show 3
-- Tests mostly fail under another name each time, so they are also counted together.
WITH counted AS (
  SELECT 'Test runs that failed' AS signature, 1 AS is_total, ref, session_id, time, NULL AS project, piped FROM period_failed_tests
  UNION ALL
  SELECT signature, 0, ref, session_id, time, project, piped FROM period_failures
  -- These say that something failed, and not what.
  WHERE signature NOT IN ('(no output)', 'Exit code <n>', 'FAIL') AND signature NOT LIKE 'Chunk ID: %'
    AND signature NOT GLOB 'FAIL <path>*' AND signature NOT GLOB '*ERROR task failed' AND signature NOT GLOB 'Found <n> error*'
    AND ref NOT IN (SELECT ref FROM slips)
)
SELECT replace(replace(replace(replace(replace(signature,
    '<path>:<n>:<n>: ', ''), '<path>:<n>: ', ''), ' (<n>s)', ''), '<path>', '…'), '<n>', 'N') AS error,
  count(*) AS times, count(DISTINCT session_id) AS sessions, sum(piped) AS piped, project, max(time) AS last_seen, short_ref(ref) AS ref
FROM counted
GROUP BY is_total, project, signature
-- What fails again and again in one session is work in progress.
HAVING sessions > 1 OR is_total
ORDER BY is_total DESC, sessions DESC, times DESC, signature;

-- @section slips Agent's slips
-- @inline {times} tool call(s) with a wrong path, flag or edit | ({ref})
SELECT count(*) AS times, count(DISTINCT session_id) AS sessions, max(time) AS last_seen, short_ref(ref) AS ref
FROM slips
HAVING times > 0;

-- @section findings Findings
-- @list {id} | {title} | {triage:60}
-- @show 2
SELECT coalesce(t.lineage, f.ref) AS id, f.title, f.triage, f.created_at, f.ref
FROM period
CROSS JOIN findings f ON f.created_at >= since_time AND f.created_at < until_time
CROSS JOIN traces t ON t.path = f.path
WHERE :project IS NULL OR f.project = :project
ORDER BY f.created_at DESC, f.ref;

-- @heading What to change
-- @section friction Recurring
-- @list {sort} | {theme:80} | {summary}
-- @max-rows :limit
-- @show 3
-- @hide sort, summary
-- A week alone shows few repeats, so themes are found over the month before it too.
-- The LIMIT has SQLite test for sessions first, so that an empty period reads no prompts.
SELECT coalesce(call || ': ' || words, words, call, tool) AS theme, kind, times, sessions, skill_key AS skill, last_seen,
  iif(row_number() OVER (ORDER BY state <> 'relapsed', nature = 'routine', number) <= 5, short_ref(ref), ref) AS ref, theme_ref, nature, state,
  observation, iif(state = 'relapsed', 'relapse', nature) AS sort,
  iif(state = 'relapsed',
    format('in %d session%s since its fix (%s)', sessions_since_fix, iif(sessions_since_fix = 1, '', 's'), theme_ref),
    format('in %d recent sessions (%s)', sessions, theme_ref)) AS summary
FROM (SELECT * FROM period WHERE EXISTS (SELECT 1 FROM period_spans) LIMIT 1)
CROSS JOIN themes(datetime(since_time, '-30 days'), until_time, :project, :agent)
WHERE state IN ('relapsed', 'unlogged') AND last_seen >= since_time
ORDER BY state <> 'relapsed', nature = 'routine', number;

-- @section relapses Fix failed
-- @list {target} | fixed on {fixed_on} | {new} new note(s) | {ids:30}
-- @show 2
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

-- @section repeats Seen before
-- @show 2
-- @list {label} | {title} | like {earlier_label}, {earlier_status}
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

-- @section stores Notes
-- @list {summary} | {store}
-- @show 3
-- @hide since, until, new_before, closed_before, undated, last_review, review_due, summary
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
  since, until, new_before, closed_before, undated, last_review, review_due,
  format('%d open, %d parked; %d new, %d closed', open, parked, new, closed)
    || CASE WHEN review_unfinished THEN '; review unfinished' WHEN review_due THEN '; review due' ELSE '' END AS summary
FROM totals
ORDER BY store;

-- @section opened New notes
-- @unfold issue, improvement
-- @list {label} | {title} | {since_then}
-- @show 3
SELECT id, title, date, status, area, o.store, ref, label, nullif(status, 'open') AS since_then,
  coalesce(issue, iif(improvement IS NULL, body, NULL)) AS issue, improvement
FROM notes o CROSS JOIN store_periods p ON p.store = o.store
WHERE date >= (SELECT since FROM period) AND date BETWEEN p.since AND p.until
ORDER BY date DESC, number DESC, ref;

-- @section closed Closed
-- @unfold resolution
-- @list {label} | {title} | {status}
-- @show 2
SELECT id, title, status, closed_on, closed_on_source, resolution, o.store, ref, label
FROM notes o CROSS JOIN store_periods p ON p.store = o.store
WHERE closed_on >= (SELECT since FROM period) AND closed_on BETWEEN p.since AND p.until
ORDER BY closed_on DESC, number DESC, ref;

-- @section oldest Oldest open
-- @unfold issue, improvement
-- @list {label} | {title} | {days} day(s)
-- @max-rows :limit
-- @show 2
SELECT id, title, date, CAST(julianday(:today) - julianday(date) AS INTEGER) AS days, store, ref, label,
  coalesce(issue, iif(improvement IS NULL, body, NULL)) AS issue, improvement
FROM notes
WHERE status = 'open'
ORDER BY date NULLS LAST, number, ref;

-- @section parked Parked
-- @unfold issue, improvement
-- @list {label} | {title} | {condition}
-- @show 2
SELECT id, title, parked_until, date, store, ref, label, coalesce('until: ' || parked_until, 'no condition') AS condition,
  coalesce(issue, iif(improvement IS NULL, body, NULL)) AS issue, improvement
FROM notes
WHERE status = 'parked'
ORDER BY parked_until, number, ref;

-- @section proposals Skills wanted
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

-- @section problems Problems
-- @inline {errors} error(s) and {warnings} warning(s) in {files} file(s): | obs check
SELECT sum(severity = 'error') AS errors, sum(severity = 'warning') AS warnings, count(DISTINCT path) AS files
FROM problems p
-- Nobody can mend an agent's transcript, so a warning about one is nothing to change.
WHERE (:project IS NULL OR project = :project)
  AND (severity = 'error' OR NOT EXISTS (SELECT 1 FROM files WHERE path = p.path AND kind = 'transcript'))
HAVING files > 0;

-- The sections from here on are in no page of text. The first three are charts in HTML.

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

-- @section queue Open queue, by week
-- @chart line
-- @show 0
WITH weeks(ago) AS (SELECT 0 UNION ALL SELECT ago + 7 FROM weeks WHERE ago < 77),
days AS MATERIALIZED (SELECT date(until, format('-%d days', ago)) AS day FROM weeks, period),
-- A parked entry was open until the day that its file gives. Most give none, and are known to be parked only today.
stays AS MATERIALIZED (
  SELECT coalesce(date, '') AS start,
    iif(status = 'parked', coalesce(resolved, :today), coalesce(closed_on, '9999')) AS finish, count(*) AS entries
  FROM notes WHERE +status IN ('open', 'parked') OR closed_on > (SELECT min(day) FROM days)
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
-- @show 0
SELECT iif(min(target) = max(target), min(target), aim) AS target, count(*) AS open, min(date) AS oldest,
  group_concat(label, ' ' ORDER BY number, ref) AS ids
FROM (SELECT aim, ref, label, number, date, min(target) AS target FROM aims WHERE +status = 'open' GROUP BY aim, ref)
GROUP BY aim
ORDER BY open DESC, oldest NULLS LAST, aim;

-- @section areas Open by area
-- @show 0
-- @inline {area} | {open}
SELECT coalesce(area, '(none)') AS area, count(*) AS open
FROM notes
WHERE +status = 'open' AND dialect = 'schema'
GROUP BY 1
ORDER BY open DESC, 1;

-- @section undated Undated
-- @show 0
-- @inline {closures} closure(s) without a date, counted in no period
SELECT count(*) AS closures
FROM notes
WHERE +status IN ('actioned', 'declined', 'superseded') AND closed_on IS NULL
HAVING closures > 0;

-- @section work Worked on
-- @show 0
-- @list {id} | {title} | {minutes} min | {cost_usd}
SELECT session_id, id, project, title, minutes, cost_usd, unpriced_requests, lower_bound
FROM period_work
WHERE title IS NOT NULL
ORDER BY seconds DESC, session_id;

-- @section files Changed most
-- @show 0
-- @list {writes} write(s) | {file}
SELECT project, file, writes FROM period_written_files ORDER BY writes DESC, project, file;

-- @section errors Tool errors
-- @show 0
-- @needs sessions
-- @needs transcripts
-- @list {times} times | {error} | in {sessions} session(s)
SELECT signature AS error, count(*) AS times, count(DISTINCT session_id) AS sessions, max(time) AS last_seen, min(ref) AS ref
FROM period_errors
WHERE signature IS NOT NULL
GROUP BY signature
HAVING times > 1
ORDER BY times DESC, signature;

-- @section skills Skills used
-- @show 0
-- @needs sessions
-- @inline {skill} | {sessions}
-- @max-rows 5
SELECT skill_key AS skill, count(*) AS sessions
FROM period_skills
WHERE skill_key IS NOT NULL
GROUP BY skill_key
ORDER BY sessions DESC, skill;

-- @section corrections Corrections
-- @show 0
-- @inline {skill} | {corrections}
SELECT coalesce(skill_key, '(no skill)') AS skill, count(*) AS corrections
FROM period CROSS JOIN feedback ON time >= since_time AND time < until_time
WHERE type = 'correction' AND (:project IS NULL OR project = :project)
GROUP BY skill_key
ORDER BY corrections DESC, skill;
