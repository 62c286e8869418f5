-- The call that the result ?1 answers: its id and its tool, what it asked for, and the result's signature.
-- A shell call's input also holds a description, which the model words anew each time, so its command stands for it.
SELECT c.id, c.tool, (SELECT coalesce(command, text) FROM _passage_texts WHERE id = c.id), r.signature
FROM _passages r
JOIN _passages c ON c.file = r.file AND c.call_id = r.call_id AND c.kind = 'call' AND c.position < r.position
WHERE r.id = ?1 AND NOT c.superseded
ORDER BY c.position DESC
LIMIT 1;
