-- The facts of the session ?1 in the file ?2, from the line ?3 on.
SELECT kind, value, copy, line, unixepoch(time), call_id, id
FROM _facts
WHERE session_id = ?1 AND file = ?2 AND line >= ?3
ORDER BY line, id;
