-- One message with its text.
SELECT p.ref, p.line, p.tool, p.is_error, p.failure, t.command, t.target, coalesce(t.text, '')
FROM _passages p JOIN _passage_texts t USING (id) WHERE id = ?;
