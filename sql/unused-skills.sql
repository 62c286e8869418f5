-- Installed skills that no session has used.
--
-- With dates, a project or an agent, those that no such session used.
-- @title Unused skills
-- @needs sessions
-- @needs SELECT 1 WHERE coalesce(:since_time, :until_time, :project, :agent) IS NULL OR EXISTS (SELECT 1 FROM active_spans WHERE last_active_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~') AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)) -- no such session was active in this period, so nothing shows which skills are used; choose a longer one
-- @needs skills
-- @needs SELECT 1 FROM skills WHERE installed OR :all = 1 -- no skill lies where an agent loads it, as in .claude/skills; `-p all=1` takes every skill
-- @param all = 0 -- 1 adds the skills that no agent loads, such as those of a library.
-- @hide ref, project
SELECT name, enabled, path, description, project, ref
FROM skills
WHERE (installed OR :all = 1) AND NOT EXISTS (
  SELECT 1 FROM session_skills k
  WHERE k.skill_key = skills.skill_key AND (coalesce(:since_time, :until_time, :project, :agent) IS NULL OR +k.session_id IN (
    SELECT session_id FROM active_spans a
    WHERE last_active_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
      AND (:project IS NULL OR a.project = :project) AND (:agent IS NULL OR agent = :agent)
  ))
)
ORDER BY skill_key, ref;
