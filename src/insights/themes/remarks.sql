-- Friction, and the latest ?5 of the prompts that are not its words: from the time ?1, before ?2, in the project ?3 and
-- with the agent ?4. What a program typed is left out. The prompts are all read from one index.
WITH automated AS MATERIALIZED (SELECT session_id FROM _sessions WHERE automated)
SELECT session_id, time, ref, kind, text, skill_key, tool, command, signature
FROM friction
WHERE (?1 IS NULL OR time >= ?1) AND (?2 IS NULL OR time < ?2) AND (?3 IS NULL OR project = ?3) AND (?4 IS NULL OR agent = ?4)
  AND +session_id NOT IN automated
UNION ALL
SELECT * FROM (
  SELECT session_id, time, ref, NULL, remark, NULL, NULL, NULL, NULL
  FROM _passages
  WHERE kind = 'prompt' AND role IS NOT NULL AND NOT copy AND agent_id IS NULL
    AND (?1 IS NULL OR time >= ?1) AND (?2 IS NULL OR time < ?2)
    AND (coalesce(?3, ?4) IS NULL OR +session_id IN (
      SELECT session_id FROM _sessions WHERE (?3 IS NULL OR project = ?3) AND (?4 IS NULL OR agent = ?4)
    ))
    AND +session_id NOT IN automated
    AND +id NOT IN (SELECT prompt FROM _friction WHERE prompt IS NOT NULL)
  ORDER BY time DESC, ref
  LIMIT coalesce(CAST(?5 AS INTEGER), -1)
);
