-- The messages of the session ?1 in the file ?2, without their texts. Copies are among them, since a fork's
-- conversation includes what it was forked from. Of rows that are equal within the session, all but one are repeats.
SELECT p.id, p.position, p.kind, p.time, p.agent_id, p.call_id, p.key, p.scope,
  p.copy AND EXISTS (
    SELECT 1 FROM _passages twin WHERE twin.key = p.key AND twin.scope = p.scope AND +twin.session_id = ?1
      AND (NOT twin.copy OR (twin.ref, twin.id) < (p.ref, p.id))) AS is_repeat,
  (SELECT result FROM _calls WHERE id = p.id) AS result,
  (SELECT turn FROM _stretches WHERE file = ?2 AND session_id = ?1 AND (line, position) <= (p.line, p.position)
    ORDER BY line DESC, position DESC LIMIT 1) AS turn
FROM _passages p
WHERE p.session_id = ?1 AND p.file = ?2 AND p.role IS NOT NULL AND NOT p.superseded
ORDER BY p.position;
