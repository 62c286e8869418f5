-- Installed skills that no session has used.
--
-- With dates, those that no session of the period used.
-- @title Unused skills
-- @needs sessions
-- @needs SELECT 1 FROM sessions WHERE coalesce(:since_time, :until_time) IS NULL OR started_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~') -- no session started in this period, so nothing shows which skills are used; choose a longer one
-- @needs skills
-- @needs SELECT 1 FROM skills WHERE installed OR :all = 1 -- no skill lies where an agent loads it, as in .claude/skills; `-p all=1` takes every skill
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
