-- The passages of the session ?1 in the file ?2, from the line ?3 and the position ?4 on.
SELECT id, kind, line, position, unixepoch(time), copy, superseded, agent_id IS NULL, failure, signs, tool,
  call_id, seconds, cwd, shell
FROM _passages
WHERE session_id = ?1 AND file = ?2 AND +line >= ?3 AND position >= ?4
ORDER BY position, id;
