-- The sessions that used a skill, latest first.
SELECT started_at, ref, title FROM sessions
WHERE session_id IN (SELECT session_id FROM session_skills WHERE skill_key = ?)
ORDER BY started_at DESC, ref
