-- The prompts before the write ?1, the latest first. A sub-agent's turn is told by the time.
SELECT t.prompt
FROM _facts f CROSS JOIN _files file ON file.id = f.file CROSS JOIN turns t ON t.session_id = f.session_id
WHERE f.id = ?1 AND iif(t.path = file.path, t.line <= f.line, t.time <= f.time)
ORDER BY t.number DESC LIMIT 5;
