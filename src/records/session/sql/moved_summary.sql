-- The summary ?1, if the line which it names is in another session than its own: its place, and both sessions.
SELECT file, line, session_id, owner FROM (
  SELECT s.file, s.line, s.session_id, (
    SELECT min(p.session_id) FROM _passages p WHERE p.key = s.key AND p.role IS NOT NULL AND NOT p.copy
  ) AS owner
  FROM _passages s WHERE s.id = ?1
) WHERE session_id IS NOT owner;
