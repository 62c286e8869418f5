-- The prompts before the write ?1, the latest first. A sub-agent's turn is told by the time.
SELECT (SELECT text FROM _passage_texts WHERE id = t.prompt)
FROM _facts f
CROSS JOIN _sessions s ON s.session_id = f.session_id
CROSS JOIN _turns t ON t.session = s.id
CROSS JOIN _passages p ON p.id = t.prompt
WHERE f.id = ?1 AND iif(p.file = f.file, p.line <= f.line, p.time <= f.time)
ORDER BY t.number DESC LIMIT 5;
