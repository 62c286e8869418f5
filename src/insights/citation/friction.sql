-- The friction of the session ?1, each with the prompt that the agent was working on. A correction is itself the
-- prompt of its turn.
SELECT f.kind, short_ref(f.ref), f.skill_key, f.tool, coalesce(f.command, f.file), coalesce(f.text, f.signature),
  (SELECT t.prompt FROM turns t WHERE t.session_id = ?1 AND t.number = f.turn - (f.kind = 'correction'))
FROM friction f
WHERE f.session_id = ?1
