INSERT INTO _patterns (
  id, file, line, other_ref, category, time, session_id, intact, feedback_type, skill_key, data
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
