-- The unresolved observations on a skill, oldest first.
SELECT id, status, title, ref FROM observations WHERE status IN ('open', 'parked') AND copy_of IS NULL
AND ref IN (SELECT ref FROM observation_targets WHERE skill_key = ?) ORDER BY date, ref
