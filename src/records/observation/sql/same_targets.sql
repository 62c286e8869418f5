-- The other observations on any target of observation ?1, open ones first. A skill is the same in
-- every project, and a path only within one.
SELECT id, status, title, ref FROM observations
WHERE ref <> ?1 AND ref IN (
  SELECT other.ref FROM observation_targets own JOIN observation_targets other USING (target)
  WHERE own.ref = ?1 AND other.project IS own.project
  UNION
  SELECT other.ref FROM observation_targets own JOIN observation_targets other USING (skill_key)
  WHERE own.ref = ?1
)
ORDER BY status NOT IN ('open', 'parked'), date DESC, ref
