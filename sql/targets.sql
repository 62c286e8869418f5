-- The files and skills with the most open observations.
--
-- An entry counts under each of its targets. The spellings of one skill are one target, while a path
-- is a target in its own project. `after_fix` counts the open entries dated after the first fix.
-- @title Targets
-- @needs observations
-- @chart bar target open
-- @hide oldest, project
WITH aims AS MATERIALIZED (
  SELECT coalesce(t.skill_key, o.project || '/' || t.target) AS aim, min(t.target) AS target,
    iif(t.skill_key IS NULL, o.project, NULL) AS project, o.ref, o.id, o.number, o.status, o.date, o.closed_on
  FROM observation_targets t CROSS JOIN observations o ON o.ref = t.ref
  WHERE +o.status IN ('open', 'parked', 'actioned') AND o.copy_of IS NULL AND (:project IS NULL OR o.project = :project)
  GROUP BY aim, o.ref
),
fixes AS MATERIALIZED (
  SELECT aim, min(coalesce(closed_on, date)) AS fixed_on FROM aims WHERE status = 'actioned' GROUP BY aim
)
SELECT iif(min(target) = max(target), min(target), aim) AS target,
  sum(status = 'open') AS open,
  sum(status = 'parked') AS parked,
  sum(status = 'actioned') AS actioned,
  count(*) FILTER (WHERE status = 'open' AND date > fixed_on) AS after_fix,
  min(date) FILTER (WHERE status = 'open') AS oldest,
  min(project) AS project,
  group_concat(id, ' ' ORDER BY number, ref) FILTER (WHERE status = 'open') AS ids
FROM aims LEFT JOIN fixes USING (aim)
GROUP BY aim
HAVING open > 0
ORDER BY open DESC, oldest NULLS LAST, aim;
