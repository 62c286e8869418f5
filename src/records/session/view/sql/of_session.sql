-- The main file first. Of rows that are equal within the session, one is kept.
-- This completes messages.sql.
p.session_id = ?1 AND (NOT p.copy OR NOT EXISTS (
  SELECT 1 FROM _passages twin WHERE twin.key = p.key AND twin.scope = p.scope AND +twin.session_id = ?1
    AND (NOT twin.copy OR (twin.ref, twin.id) < (p.ref, p.id))))
ORDER BY (SELECT agent_id IS NOT NULL FROM _threads WHERE file = p.file AND session_id = ?1),
  (SELECT time FROM _threads WHERE file = p.file AND session_id = ?1),
  (SELECT path FROM _files WHERE id = p.file), p.position
