-- For each fix to a skill: its uses, friction and errors in the 30 days before and after.
--
-- These are counts, and show no cause. The day of the fix is on neither side. Dates choose the fixes.
-- @title Outcomes of fixes
-- @needs observations
-- @wants transcripts
-- @param limit = 50 -- -1 lists them all.
-- @max-rows :limit
-- @list {id} | {skill} | {title} | {summary}
WITH fixes AS MATERIALIZED (
  SELECT DISTINCT o.ref, o.id, o.number, o.title, o.date, o.closed_on, t.skill_key
  FROM observations o CROSS JOIN observation_targets t ON t.ref = o.ref
  WHERE o.status = 'actioned' AND o.copy_of IS NULL AND t.skill_key IS NOT NULL
    AND (:since IS NULL OR o.closed_on >= :since) AND (:until IS NULL OR o.closed_on <= :until)
    AND (:project IS NULL OR o.project = :project)
),
days AS MATERIALIZED (
  SELECT skill_key, date(time, 'localtime') AS day, count(*) AS uses, sum(friction) AS friction, sum(errors) AS errors
  FROM skill_uses
  WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
  GROUP BY skill_key, day
),
sides AS (
  SELECT f.*, f.closed_on IS NOT NULL AND EXISTS (SELECT 1 FROM sessions WHERE agent IS NOT NULL) AS is_known,
    total(uses) FILTER (WHERE day < closed_on) AS uses_before, total(uses) FILTER (WHERE day > closed_on) AS uses_after,
    total(friction) FILTER (WHERE day < closed_on) AS friction_before, total(friction) FILTER (WHERE day > closed_on) AS friction_after,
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
    CASE
      WHEN closed_on IS NULL THEN 'no date of closing'
      WHEN min(uses_before, uses_after) < 5 THEN 'too few to tell'
      ELSE format('per use: friction %.1f → %.1f, errors %.1f → %.1f',
        friction_before / uses_before, friction_after / uses_after, errors_before / uses_before, errors_after / uses_after)
    END AS outcome,
    -- Rows beyond the limit are only counted.
    iif(:limit < 0 OR row_number() OVER (ORDER BY closed_on DESC, id DESC, ref, skill_key) <= :limit, (
      SELECT group_concat(coalesce(c.id, c.ref), ' ' ORDER BY c.date, c.number, c.ref)
      FROM similar(sides.ref, 0.3) s CROSS JOIN observations c ON c.ref = s.ref
      WHERE c.copy_of IS NULL AND c.date >= coalesce(sides.closed_on, sides.date)
        AND (c.date > sides.date OR c.number > sides.number)
    ), NULL) AS restated_by,
    ref
  FROM sides
)
SELECT *,
  concat_ws('; ', 'uses ' || uses_before || ' → ' || uses_after, outcome, 'restated by ' || restated_by) AS summary
FROM outcomes
ORDER BY closed_on DESC, id DESC, ref, skill;
