-- A session's turns, with the passages of each one's prompt and last reply. An interruption can share its line with
-- the next prompt.
SELECT t.prompt, t.reply, t.number, t.tool_calls, t.errors, t.active_minutes, t.undone, EXISTS (
  SELECT 1 FROM _friction f CROSS JOIN _passages p ON p.id = t.prompt
  WHERE f.session = s.id AND f.kind = 'interrupt' AND f.file = p.file AND f.line > p.line AND NOT EXISTS (
    SELECT 1 FROM _turns next CROSS JOIN _passages n ON n.id = next.prompt
    WHERE next.session = s.id AND next.number = t.number + 1 AND n.file = f.file AND n.line < f.line
  )
)
FROM _sessions s JOIN _marked_turns t ON t.session = s.id WHERE s.session_id = ?;
