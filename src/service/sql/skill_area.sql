-- The area of the latest observation about the skill ?1.
SELECT o.area FROM observation_targets t JOIN observations o ON o.ref = t.ref
WHERE t.skill_key = ?1 AND trim(o.area) <> ''
ORDER BY o.date DESC, o.number DESC, o.ref
LIMIT 1;
