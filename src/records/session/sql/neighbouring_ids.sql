-- The ids on each side of a session's. No other shares more of its start.
SELECT
  (SELECT max(session_id) FROM _sessions WHERE session_id < ?1),
  (SELECT min(session_id) FROM _sessions WHERE session_id > ?1)
FROM _sessions WHERE session_id = ?1;
