-- The messages of the session ?1 in the file ?2.
SELECT id, kind, copy, position, line, unixepoch(time), agent_id IS NULL, failure, tool, program, cue
FROM _passages
WHERE session_id = ?1 AND file = ?2 AND role IS NOT NULL
ORDER BY position;
