-- What sessions did within `period`, in the project and with the agent that were asked for. Each event counts in the
-- period in which it happened, and one without a time only where there are no dates.
-- CROSS JOIN fixes the order of a join, and `+column` keeps SQLite from an index that would be slower.

-- The parts of `active_spans` that lie within it. `start` and `finish` are seconds since 1970.
period_spans AS NOT MATERIALIZED (
  SELECT session_id, project, agent, started_at, last_active_at,
    unixepoch(max(started_at, since_time)) AS start, unixepoch(min(ended_at, until_time)) AS finish,
    previous_active_at IS NULL OR previous_active_at < since_time AS is_first,
    agent IS NULL OR (SELECT output_tokens IS NULL AND assistant_messages > 0 FROM sessions s WHERE s.session_id = a.session_id) AS lacks_tokens
  FROM period CROSS JOIN active_spans a ON last_active_at >= since_time AND started_at < until_time
  WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
),
-- The sessions that were active in it. One that `is_whole` can be counted from its own totals, which is quicker.
period_sessions AS NOT MATERIALIZED (
  SELECT s.*, s.agent IS NULL OR coalesce(s.started_at >= since_time AND s.ended_at < until_time, 1) AS is_whole
  FROM period CROSS JOIN sessions s
  WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent) AND session_id IN (
    SELECT session_id FROM period_spans
    UNION ALL SELECT session_id FROM period CROSS JOIN sessions ON started_at >= since_time AND started_at < until_time
    UNION ALL SELECT session_id FROM period CROSS JOIN sessions ON started_at IS NULL WHERE since_time || until_time = '9999~'
  )
),
-- With an OR in place of these UNIONs, SQLite would take twice as long for the usage, and go through all messages for
-- the errors.
period_usage AS NOT MATERIALIZED (
  SELECT * FROM (
    SELECT u.* FROM period CROSS JOIN session_usage u ON time >= since_time AND time < until_time
    UNION ALL SELECT u.* FROM period CROSS JOIN session_usage u ON time IS NULL WHERE since_time || until_time = '9999~'
  )
  WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
),
period_errors AS NOT MATERIALIZED (
  SELECT * FROM (
    SELECT e.* FROM period CROSS JOIN tool_errors e ON time >= since_time AND time < until_time
    UNION ALL SELECT e.* FROM period CROSS JOIN tool_errors e ON time IS NULL WHERE since_time || until_time = '9999~'
  )
  WHERE coalesce(:project, :agent) IS NULL OR +session_id IN (
    SELECT session_id FROM sessions WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
  )
),
-- A row for each session and file, with the path from the top of the project.
period_files AS NOT MATERIALIZED (
  SELECT s.session_id, s.project, f.project_file AS file, f.reads, f.writes
  FROM period_sessions s CROSS JOIN session_files f ON f.session_id = s.session_id
  WHERE is_whole
  UNION ALL
  SELECT s.session_id, s.project, f.file, sum(f.kind = 'read'), sum(f.kind = 'write')
  FROM period CROSS JOIN period_sessions s CROSS JOIN file_uses f ON f.session_id = s.session_id
  WHERE NOT is_whole AND f.time >= since_time AND f.time < until_time
  GROUP BY s.session_id, f.file
),
-- The files that were written. An absolute path lies outside the project, as an agent's plans and scratch files do.
period_written_files AS NOT MATERIALIZED (
  SELECT project, file, sum(writes) AS writes, count(*) AS sessions
  FROM period_files
  WHERE writes > 0 AND file NOT GLOB '/*' AND file NOT GLOB '?:/*'
  GROUP BY project, file
),
-- A row for each session and skill.
period_skills AS NOT MATERIALIZED (
  SELECT s.session_id, k.skill_key
  FROM period_sessions s CROSS JOIN session_skills k ON k.session_id = s.session_id
  WHERE is_whole
  UNION
  SELECT s.session_id, k.skill_key
  FROM period CROSS JOIN period_sessions s CROSS JOIN skill_uses k ON k.session_id = s.session_id
  WHERE NOT is_whole AND k.time >= since_time AND k.time < until_time
),
-- One row, if any session was active. Time in which several ran counts once. The last three columns say what the
-- cost lacks, for `@money`.
period_total AS NOT MATERIALIZED (
  SELECT count(*) FILTER (WHERE is_first) AS sessions, round(covered_seconds(start, finish) / 3600.0, 1) AS hours,
    min(start) AS start, max(last_active_at) AS last_active_at, cost_usd, unpriced_models, unpriced_requests,
    count(*) FILTER (WHERE is_first AND lacks_tokens) AS sessions_without_tokens, lower_bound
  FROM (
    SELECT round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests, max(lower_bound) AS lower_bound,
      -- A request whose input is not recorded has no cost at any price.
      group_concat(DISTINCT model ORDER BY model) FILTER (WHERE cost_usd IS NULL AND input_tokens IS NOT NULL) AS unpriced_models
    FROM period_usage
  ) CROSS JOIN period_spans
  HAVING count(*) > 0
),
-- The same for each project.
period_projects AS NOT MATERIALIZED (
  WITH spent AS MATERIALIZED (
    SELECT project, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests, max(lower_bound) AS lower_bound
    FROM period_usage GROUP BY project
  )
  SELECT t.*, round(seconds / 3600.0, 1) AS hours, cost_usd, unpriced_requests, lower_bound
  FROM (
    SELECT project, covered_seconds(start, finish) AS seconds, count(*) FILTER (WHERE is_first) AS sessions,
      count(*) FILTER (WHERE is_first AND lacks_tokens) AS sessions_without_tokens
    FROM period_spans GROUP BY project
  ) t LEFT JOIN spent ON spent.project IS t.project
),
-- The same for each session that has a transcript.
period_work AS NOT MATERIALIZED (
  WITH spent AS MATERIALIZED (
    SELECT session_id, round(sum(cost_usd), 4) AS cost_usd, sum(unpriced_requests) AS unpriced_requests, max(lower_bound) AS lower_bound
    FROM period_usage GROUP BY session_id
  )
  SELECT s.session_id, s.short_id AS id, s.project, s.agent, s.title, s.started_at, seconds,
    CAST(round(seconds / 60.0) AS INTEGER) AS minutes, spent.cost_usd, spent.unpriced_requests, spent.lower_bound
  FROM (SELECT session_id, sum(finish - start) AS seconds FROM period_spans WHERE agent IS NOT NULL GROUP BY session_id) t
  CROSS JOIN sessions s ON s.session_id = t.session_id
  LEFT JOIN spent ON spent.session_id = t.session_id
)
