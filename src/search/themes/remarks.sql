-- Friction, and the latest ?5 of the prompts that are not its words, newest first: from the time ?1, before ?2, in
-- the project ?3 and with the agent ?4. Prompts are chosen before their texts are read.
WITH prompts AS (
  SELECT p.session_id, p.time, p.ref, p.id, p.file, p.line
  FROM _passages p
  WHERE p.kind = 'prompt' AND (?1 IS NULL OR p.time >= ?1) AND (?2 IS NULL OR p.time < ?2)
    AND +p.id IN (
      SELECT t.prompt FROM _sessions s CROSS JOIN _turns t ON t.session = s.id
      WHERE (?3 IS NULL OR s.project = ?3) AND (?4 IS NULL OR s.agent = ?4)
    )
    AND +p.id NOT IN (SELECT prompt FROM _friction WHERE prompt IS NOT NULL)
  ORDER BY p.time DESC, p.ref
  LIMIT coalesce(CAST(?5 AS INTEGER), -1)
)
SELECT session_id, time, ref, path || ':' || line, kind, text, skill_key, tool, command
FROM friction
WHERE (?1 IS NULL OR time >= ?1) AND (?2 IS NULL OR time < ?2) AND (?3 IS NULL OR project = ?3) AND (?4 IS NULL OR agent = ?4)
UNION ALL
SELECT session_id, time, ref, (SELECT path FROM _files WHERE id = file) || ':' || line, NULL,
  (SELECT text FROM _passage_texts WHERE id = prompts.id), NULL, NULL, NULL
FROM prompts
ORDER BY time DESC, ref, kind;
