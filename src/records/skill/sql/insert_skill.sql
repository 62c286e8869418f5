-- The short columns of a skill. The long ones are in `_skill_details`.
INSERT INTO _skills (
  id, file, path, project, name, skill_key, enabled, installed, user_invocable, model, application_count,
  threshold, feedback_score, corrections, last_refined, hash
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
