-- `other_ref` is NULL where the ref follows from the category and the line.
INSERT INTO _patterns (
  id, file, line, other_ref, category, time, session_id, intact, feedback_type, skill_key, data
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
