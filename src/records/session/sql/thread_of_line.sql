-- The session that a line of a transcript is in, and the sub-agent if the file is not that session's main one.
SELECT t.file, t.session_id, iif(s.path = f.path, NULL, t.agent_id)
FROM _files f CROSS JOIN _threads t ON t.file = f.id CROSS JOIN _sessions s ON s.session_id = t.session_id
WHERE f.path = ?1
ORDER BY t.line > ?2, abs(t.line - ?2), t.session_id
LIMIT 1;
