-- The sessions in which something was said, and that pass the filters. One belongs to every period in which it
-- was active.
WITH chosen AS NOT MATERIALIZED (
  SELECT * FROM sessions
  WHERE (agent IS NULL OR user_messages > 0 OR assistant_messages > 0 OR tool_calls > 0)
    AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
    AND (:skill IS NULL OR session_id IN (SELECT session_id FROM session_skills WHERE skill_key = :skill))
    AND (coalesce(:since_time, :until_time) IS NULL OR session_id IN (
      SELECT session_id FROM active_spans
      WHERE last_active_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
    ) OR started_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~'))
)
