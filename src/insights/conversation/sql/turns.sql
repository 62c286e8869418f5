-- A session's turns, with the passages of each one's prompt and last reply.
SELECT t.number, t.prompt, t.reply, t.tool_calls, t.errors, t.active_minutes, t.undone, t.interrupted
FROM _sessions s JOIN _marked_turns t ON t.session = s.id WHERE s.session_id = ?;
