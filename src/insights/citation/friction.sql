-- The friction of the session ?1, each with the prompt before it. A sub-agent's prompt is told by the time.
SELECT f.kind, short_ref(f.ref), f.skill_key, f.tool, coalesce(f.command, f.file), coalesce(f.text, f.signature), (
  SELECT t.prompt FROM turns t
  WHERE t.session_id = ?1 AND iif(t.path = f.path, t.line < f.line, t.time <= f.time)
  ORDER BY t.number DESC LIMIT 1
)
FROM friction f
WHERE f.session_id = ?1
