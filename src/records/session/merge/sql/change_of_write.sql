-- The row of `_changes` for a write, and whether its call has no result. The diff that a result reports is
-- better than the one that follows from the call's input, since it knows what the file held before.
SELECT
  (SELECT c.id FROM _changes c
    WHERE c.file = f.file AND c.call_id IS f.call_id
      AND (c.target = f.value AND c.line = f.line OR c.target IS NULL AND c.line >= f.line)
    ORDER BY c.target IS NOT NULL, c.line LIMIT 1),
  coalesce((SELECT min(p.kind = 'call') FROM _passages p WHERE p.file = f.file AND p.call_id = f.call_id), 0)
FROM _facts f WHERE f.id = ?;
