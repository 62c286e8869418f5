-- The facts of the session ?1 whose kinds are ?2 to ?8. The main files come first, since a sub-agent's first folder is
-- not its session's.
SELECT f.file, f.line, f.kind, coalesce(f.value, ''), f.call_id
FROM _threads t CROSS JOIN _facts f ON f.session_id = t.session_id AND f.file = t.file
WHERE t.session_id = ?1 AND f.kind IN (?2, ?3, ?4, ?5, ?6, ?7, ?8)
ORDER BY t.agent_id IS NOT NULL, t.time, (SELECT path FROM _files WHERE id = t.file), f.line, f.id;
