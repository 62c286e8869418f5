-- The sessions that pass the filters. One belongs to every period in which it was active. Unless more is asked of it,
-- something has to have been said in it.
chosen AS NOT MATERIALIZED (
  SELECT * FROM sessions
  WHERE (:skill IS NULL OR session_id IN (SELECT session_id FROM period_skills WHERE skill_key = :skill))
    AND CASE
      WHEN :having = 'activity' THEN session_id IN (SELECT session_id FROM period_spans)
      WHEN :having = 'usage' THEN session_id IN (SELECT session_id FROM period_usage)
      WHEN :skill IS NOT NULL THEN 1
      ELSE (agent IS NULL OR user_messages > 0 OR assistant_messages > 0 OR tool_calls > 0)
        AND (coalesce(:since_time, :until_time, :project, :agent) IS NULL OR session_id IN (SELECT session_id FROM period_sessions))
    END
)
