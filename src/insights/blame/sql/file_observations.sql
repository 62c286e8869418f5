-- The observations that target the file ?1 of the project ?2.
SELECT id, status, title, ref FROM observations
WHERE copy_of IS NULL AND ref IN (
  SELECT ref FROM observation_targets WHERE kind = 'path' AND target IN (?1, './' || ?1) AND project IS ?2
)
ORDER BY status NOT IN ('open', 'parked'), date DESC, ref;
