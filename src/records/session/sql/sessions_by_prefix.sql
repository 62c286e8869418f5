-- The sessions with a transcript whose ids start so, each with its main file.
SELECT s.session_id, f.id
FROM _sessions s CROSS JOIN _files f ON f.path = s.path
WHERE s.session_id >= ?1 AND s.session_id < ?1 || char(0x10ffff) AND s.agent IS NOT NULL
ORDER BY s.session_id;
