-- For each fix: the sessions in which its theme came up in the 30 days before and after, and a skill's friction per use.
--
-- A fix is an actioned observation, and its theme is what it cites. These are counts, and show no cause. The day of
-- the fix is on neither side. Dates choose the fixes. For a fix that names a rule, it gives all the breaches before and
-- after the rule's `since`, or else the day of the fix.
-- @title Outcomes of fixes
-- @needs observations
-- @wants transcripts
-- @param limit = 50 -- -1 lists them all.
-- @max-rows :limit
-- @list {id} | {skill} | {title} | {summary}
WITH fixes AS MATERIALIZED (
  SELECT DISTINCT o.ref, o.id, o.number, o.title, o.date, o.closed_on, o.project, o.rule, t.skill_key
  FROM observations o LEFT JOIN observation_targets t ON t.ref = o.ref AND t.skill_key IS NOT NULL
  WHERE o.status = 'actioned' AND o.copy_of IS NULL
    AND (:since IS NULL OR o.closed_on >= :since) AND (:until IS NULL OR o.closed_on <= :until)
    AND (:project IS NULL OR o.project = :project)
),
-- The LIMIT has SQLite test for fixes first, so that no prompts are read if there is none.
said AS MATERIALIZED (
  SELECT c.observation, c.theme_ref, c.session_id, s.project, date(c.time, 'localtime') AS day
  FROM (SELECT 1 FROM fixes LIMIT 1) CROSS JOIN occurrences(NULL, NULL, :project, :agent) c CROSS JOIN sessions s USING (session_id)
),
-- A fix is measured in its own project. If its theme never came up there, it is measured wherever it did.
places AS MATERIALIZED (
  SELECT DISTINCT f.ref, f.closed_on, c.project
  FROM fixes f CROSS JOIN said c ON c.observation = f.ref
  WHERE c.project IS f.project OR NOT EXISTS (SELECT 1 FROM said own WHERE own.observation = f.ref AND own.project IS f.project)
),
recurrences AS MATERIALIZED (
  SELECT p.ref, min(theme_ref) AS theme_ref,
    count(DISTINCT session_id) FILTER (WHERE day < closed_on AND day >= date(closed_on, '-30 days')) AS before,
    count(DISTINCT session_id) FILTER (WHERE day > closed_on AND day <= date(closed_on, '+30 days')) AS after
  FROM places p CROSS JOIN said c ON c.observation = p.ref AND c.project IS p.project
  GROUP BY p.ref
),
-- The days on which people's sessions were active.
spans AS MATERIALIZED (
  SELECT DISTINCT a.session_id, a.project, date(a.started_at, 'localtime') AS first_day, date(a.last_active_at, 'localtime') AS last_day
  FROM (SELECT 1 FROM places LIMIT 1) CROSS JOIN active_spans a CROSS JOIN sessions s USING (session_id)
  WHERE a.agent IS NOT NULL AND NOT coalesce(s.automated, 0) AND (:agent IS NULL OR a.agent = :agent)
),
totals AS MATERIALIZED (
  SELECT p.ref,
    count(DISTINCT session_id) FILTER (WHERE first_day < closed_on AND last_day >= date(closed_on, '-30 days')) AS before,
    count(DISTINCT session_id) FILTER (WHERE last_day > closed_on AND first_day <= date(closed_on, '+30 days')) AS after
  FROM places p CROSS JOIN spans s ON s.project IS p.project
  WHERE closed_on IS NOT NULL
  GROUP BY p.ref
),
-- No rule is replayed unless a fix names one.
effects AS MATERIALIZED (
  SELECT f.ref, e.*
  FROM (SELECT DISTINCT ref, rule, closed_on FROM fixes WHERE rule IS NOT NULL LIMIT -1) f
  CROSS JOIN rule_effects(NULL, NULL, :project, :agent, f.closed_on) e
  WHERE e.rule = f.rule
),
days AS MATERIALIZED (
  SELECT skill_key, date(time, 'localtime') AS day, count(*) AS uses, sum(friction) AS friction, sum(errors) AS errors,
    sum(corrections) AS corrections
  FROM skill_uses
  WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
  GROUP BY skill_key, day
),
sides AS (
  SELECT f.*, f.skill_key IS NOT NULL AND f.closed_on IS NOT NULL AND EXISTS (SELECT 1 FROM sessions WHERE agent IS NOT NULL) AS is_known,
    total(uses) FILTER (WHERE day < closed_on) AS uses_before, total(uses) FILTER (WHERE day > closed_on) AS uses_after,
    total(friction) FILTER (WHERE day < closed_on) AS friction_before, total(friction) FILTER (WHERE day > closed_on) AS friction_after,
    total(corrections) FILTER (WHERE day < closed_on) AS corrections_before,
    total(corrections) FILTER (WHERE day > closed_on) AS corrections_after,
    total(errors) FILTER (WHERE day < closed_on) AS errors_before, total(errors) FILTER (WHERE day > closed_on) AS errors_after
  FROM fixes f
  LEFT JOIN days d ON d.skill_key = f.skill_key AND day BETWEEN date(closed_on, '-30 days') AND date(closed_on, '+30 days')
  GROUP BY f.ref, f.skill_key
),
outcomes AS MATERIALIZED (
  SELECT id, title, skill_key AS skill, closed_on,
    iif(is_known, CAST(uses_before AS INTEGER), NULL) AS uses_before,
    iif(is_known, CAST(uses_after AS INTEGER), NULL) AS uses_after,
    round(friction_before / uses_before, 2) AS friction_per_use_before,
    round(friction_after / uses_after, 2) AS friction_per_use_after,
    round(errors_before / uses_before, 2) AS errors_per_use_before,
    round(errors_after / uses_after, 2) AS errors_per_use_after,
    sides.rule, e.broken_before, e.chances_before, e.broken_after, e.chances_after,
    'rule ' || sides.rule || coalesce(': ' || e.summary, iif(closed_on IS NULL, ' has no `since`', ' does not exist')) AS rule_outcome,
    iif(e.ref IS NULL, NULL, format('rule %s: broken in %d of %d%s, then %d of %d%s', sides.rule, e.broken_before, e.chances_before,
      iif(e.unit = 'sessions', ' sessions', ''), e.broken_after, e.chances_after,
      iif(e.change_low IS NULL, ', too few to tell', ''))) AS rule_summary,
    coalesce(nullif(concat_ws('; ',
      format('came up in %d of %d sessions, then %d of %d', r.before, t.before, r.after, t.after)
        || CASE WHEN min(t.before, t.after) < 5 THEN ', too few to tell' WHEN t.ref IS NOT NULL THEN '' END,
      iif(min(uses_before, uses_after) < 5, NULL, format('per use: friction %.1f → %.1f%s, errors %.1f → %.1f',
        friction_before / uses_before, friction_after / uses_after,
        iif(corrections_before + corrections_after = 0, '',
          format(' (corrections %.1f → %.1f)', corrections_before / uses_before, corrections_after / uses_after)),
        errors_before / uses_before, errors_after / uses_after))
    ), ''), CASE
      WHEN closed_on IS NULL THEN 'no date of closing'
      WHEN skill_key IS NULL THEN 'cites no theme to count'
      ELSE 'too few to tell'
    END) AS outcome,
    -- Rows beyond the limit are only counted.
    iif(:limit < 0 OR row_number() OVER (ORDER BY t.ref IS NULL AND skill_key IS NULL AND sides.rule IS NULL, closed_on DESC, id DESC, sides.ref, skill_key) <= :limit, (
      SELECT group_concat(coalesce(c.id, c.ref), ' ' ORDER BY c.date, c.number, c.ref)
      FROM similar(sides.ref, 0.3) s CROSS JOIN observations c ON c.ref = s.ref
      WHERE c.copy_of IS NULL AND c.date >= coalesce(sides.closed_on, sides.date)
        AND (c.date > sides.date OR c.number > sides.number)
    ), NULL) AS restated_by,
    sides.ref, r.theme_ref,
    iif(t.ref IS NULL, NULL, r.before) AS theme_sessions_before, t.before AS sessions_before,
    iif(t.ref IS NULL, NULL, r.after) AS theme_sessions_after, t.after AS sessions_after
  FROM sides LEFT JOIN recurrences r ON r.ref = sides.ref LEFT JOIN totals t ON t.ref = sides.ref
  LEFT JOIN effects e ON e.ref = sides.ref
)
SELECT id, title, skill, closed_on, uses_before, uses_after, friction_per_use_before, friction_per_use_after,
  errors_per_use_before, errors_per_use_after,
  concat_ws('; ', rule_outcome, iif(rule IS NULL OR sessions_before IS NOT NULL OR skill IS NOT NULL, outcome, NULL)) AS outcome,
  restated_by, ref,
  -- A line has room for one measure. A rule's is the nearest to the fix, and then the theme's.
  concat_ws('; ',
    coalesce(rule_summary, rule_outcome, iif(sessions_before IS NULL, concat_ws('; ', 'uses ' || uses_before || ' → ' || uses_after, outcome),
      substr(outcome, 1, instr(outcome || ';', ';') - 1))),
    'restated by ' || restated_by) AS summary,
  theme_ref, theme_sessions_before, sessions_before, theme_sessions_after, sessions_after,
  rule, broken_before, chances_before, broken_after, chances_after
FROM outcomes
-- Fixes with something to count come first.
ORDER BY sessions_before IS NULL AND skill IS NULL AND rule IS NULL, closed_on DESC, id DESC, ref, skill;
