-- The files that hold some text of the session ?1: as its own, such as a title in a list, or repeated by a fork.
SELECT path FROM _files WHERE id IN (
  SELECT file FROM _passages WHERE session_id = ?1
  UNION
  SELECT twin.file FROM _passages p CROSS JOIN _passages twin ON twin.key = p.key AND twin.scope = p.scope
  WHERE p.session_id = ?1 AND p.shared
)
ORDER BY path;
