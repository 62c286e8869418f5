-- When each session started, and when each of its turns did.
SELECT session_id, started_at FROM sessions
UNION ALL
SELECT s.session_id, t.time FROM _turns t JOIN _sessions s ON s.id = t.session;
