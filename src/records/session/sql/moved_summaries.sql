-- A summary belongs to the session that has the line which it names. These are with another.
SELECT id, session_id, owner FROM (
  SELECT s.id, s.session_id, (
    SELECT min(p.session_id) FROM _passages p WHERE p.key = s.key AND p.role IS NOT NULL AND NOT p.copy
  ) AS owner
  FROM _passages s WHERE s.kind = 'summary'
) WHERE session_id IS NOT owner;
