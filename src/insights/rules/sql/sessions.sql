-- The sessions that reach from before the time ?2 to the time ?1, in the project ?3, with the agent ?4 and the id ?5.
-- Every text sorts before a blob, so one range serves with and without an id.
SELECT id, session_id, agent, project, started_at, cwd
FROM _sessions
WHERE session_id BETWEEN coalesce(?5, '') AND coalesce(?5, x'') AND (?1 IS NULL OR ended_at >= ?1) AND (?2 IS NULL OR started_at < ?2)
  AND (?3 IS NULL OR project = ?3) AND (?4 IS NULL OR agent = ?4)
ORDER BY session_id;
