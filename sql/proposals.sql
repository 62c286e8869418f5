-- The new skills that open and parked observations propose, most wanted first.
-- @title Proposed skills
-- @needs observations
SELECT min(skill) AS skill, count(*) AS proposals, min(date) AS since,
  (SELECT min(path) FROM skills WHERE skill_key = key) AS exists_at,
  group_concat(id, ' ' ORDER BY number, ref) AS ids
FROM (
  SELECT coalesce(p.skill_key, p.skill) AS key, min(p.skill) AS skill, o.ref, o.id, o.number, o.date
  FROM observation_proposals p CROSS JOIN observations o ON o.ref = p.ref
  WHERE +o.status IN ('open', 'parked') AND o.copy_of IS NULL AND (:project IS NULL OR o.project = :project)
  GROUP BY key, o.ref
)
GROUP BY key
ORDER BY proposals DESC, since NULLS LAST, key;
