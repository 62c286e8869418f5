INSERT INTO _patterns (
  id, file, line, ref, category, time, session_id, intact, feedback_type, skill_key, data
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
