-- The hashes of the lines that the result ?1 reports as added.
SELECT lines
FROM _passages r CROSS JOIN _changes c ON c.file = r.file AND c.line = r.line AND c.call_id = r.call_id
WHERE r.id = ?1 AND target IS NULL;
