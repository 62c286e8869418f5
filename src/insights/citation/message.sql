-- The message of the session ?1 at the line ?3 of the transcript ?2, in the columns of `friction.sql`. Of several,
-- a failed result comes first.
SELECT iif(e.ref IS NULL, m.kind, 'error'), short_ref(m.ref), NULL, c.tool, coalesce(c.command, c.file),
  coalesce(e.signature, m.text),
  (SELECT t.prompt FROM turns t WHERE m.kind <> 'prompt' AND t.session_id = ?1 AND t.number = m.turn)
FROM messages m
LEFT JOIN tool_errors e ON e.ref = m.ref
LEFT JOIN tool_calls c ON c.session_id = ?1 AND c.call_id = m.call_id
WHERE m.session_id = ?1 AND m.line = ?3 AND m.path = ?2
ORDER BY e.ref IS NULL, m.seq
LIMIT 1;
