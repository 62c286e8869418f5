-- Installed skills that no session has used.
--
-- With dates, those that no session of the period used.
-- @title Unused skills
-- @param all = 0 -- 1 adds the skills that no agent loads, such as those of a library.
-- @hide ref, project
SELECT name, enabled, path, description, project, ref
FROM skills
WHERE (installed OR :all = 1) AND NOT EXISTS (
  SELECT 1 FROM session_skills k CROSS JOIN sessions s ON s.session_id = k.session_id
  WHERE k.skill_key = skills.skill_key
    AND (:since_time IS NULL OR s.started_at >= :since_time) AND (:until_time IS NULL OR s.started_at < :until_time)
)
ORDER BY skill_key, ref;
