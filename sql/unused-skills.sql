-- Installed skills that no session has used.
--
-- With dates, a project or an agent, those that no such session used.
-- @title Unused skills
-- @needs sessions
-- @needs SELECT 1 WHERE coalesce(:since_time, :until_time, :project, :agent) IS NULL OR EXISTS (SELECT 1 FROM period_spans) -- no such session was active in this period, so nothing shows which skills are used; choose a longer one
-- @needs skills
-- @needs SELECT 1 FROM skills WHERE installed OR :all = 1 -- no skill lies where an agent loads it, as in .claude/skills; `-p all=1` takes every skill
-- @param all = 0 -- 1 adds the skills that no agent loads, such as those of a library.
-- @hide ref, project
-- @include period, sessions
SELECT name, enabled, path, description, project, ref
FROM skills
WHERE (installed OR :all = 1) AND NOT iif(coalesce(:since_time, :until_time, :project, :agent) IS NULL,
  EXISTS (SELECT 1 FROM session_skills k WHERE k.skill_key = skills.skill_key),
  coalesce(skill_key IN (SELECT skill_key FROM period_skills), 0))
ORDER BY skill_key, ref;
