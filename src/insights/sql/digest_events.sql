-- The friction of people's sessions from the time ?1 and before ?2, in the project ?3 and with the agent ?4. What the
-- agent had done is the call, else its last reply, else the request that it was at. A correction opens its own turn.
SELECT short_ref(f.ref) AS ref, f.kind, f.skill_key,
  coalesce(f.command, f.tool || coalesce(' ' || f.file, ''), (
    SELECT coalesce(t.reply, 'work on: ' || t.prompt) FROM turns t
    WHERE t.session_id = f.session_id AND t.number = f.turn - (f.kind = 'correction')
  )) AS did,
  coalesce(f.text, f.signature) AS said
FROM friction f
WHERE (?1 IS NULL OR f.time >= ?1) AND (?2 IS NULL OR f.time < ?2) AND (?3 IS NULL OR f.project = ?3) AND (?4 IS NULL OR f.agent = ?4)
  AND f.session_id NOT IN (SELECT session_id FROM _sessions WHERE automated)
ORDER BY f.time DESC, f.path, f.line DESC;
