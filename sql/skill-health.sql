-- Each skill's use, set against the friction and the corrections that it causes.
--
-- Dates narrow sessions, corrections and `observations`; `open` is today's queue.
-- `per_session` is observations and corrections together, for each session that used the skill.
-- The table ends with `friction_per_use`, the friction in transcripts for each time that the skill was loaded, and
-- `likely_corrections`, the part of that friction which is judged by wording. The rest, `exact_friction`, is not.
-- A figure is NULL where the workspace has no record of its kind at all.
-- @title Skill health
-- @wants sessions
-- @wants SELECT 1 WHERE :agent IS NULL -- --agent narrows only the sessions, since observations and corrections name no agent
-- @label observations notes
-- @label per_session ratio
-- @label friction_per_use friction
-- @label likely_corrections by wording
-- @hide uses, friction, exact_friction
-- @chart bar skill sessions open corrections
-- @include period, sessions
WITH counts(skill, installed, sessions, observations, open, corrections) AS (
  SELECT skill_key, max(installed), 0, 0, 0, 0 FROM skills GROUP BY skill_key
  UNION ALL
  -- All sessions are quickest read by skill, and some of them by session.
  SELECT skill_key, 0, count(DISTINCT session_id), 0, 0, 0
  FROM session_skills WHERE coalesce(:since_time, :until_time, :project, :agent) IS NULL GROUP BY skill_key
  UNION ALL
  SELECT skill_key, 0, count(*), 0, 0, 0
  FROM period_skills WHERE coalesce(:since_time, :until_time, :project, :agent) IS NOT NULL GROUP BY skill_key
  UNION ALL
  SELECT t.skill_key, 0, 0,
    count(DISTINCT o.ref) FILTER (WHERE (:since IS NULL OR o.date >= :since) AND (:until IS NULL OR o.date <= :until)),
    count(DISTINCT o.ref) FILTER (WHERE o.status = 'open'),
    0
  FROM observation_targets t CROSS JOIN observations o ON o.ref = t.ref
  WHERE t.skill_key IS NOT NULL AND o.copy_of IS NULL AND (:project IS NULL OR o.project = :project)
  GROUP BY t.skill_key
  UNION ALL
  SELECT skill_key, 0, 0, 0, 0, count(*)
  FROM feedback
  WHERE type = 'correction' AND (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time)
    AND (:project IS NULL OR project = :project)
  GROUP BY skill_key
),
loads AS MATERIALIZED (
  SELECT skill_key, count(*) AS uses, sum(friction) AS friction, sum(corrections) AS likely_corrections
  FROM skill_uses
  WHERE (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time)
    AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
  GROUP BY skill_key
)
SELECT skill,
  iif(EXISTS (SELECT 1 FROM sessions), sum(sessions), NULL) AS sessions,
  iif(EXISTS (SELECT 1 FROM stores), sum(observations), NULL) AS observations,
  iif(EXISTS (SELECT 1 FROM stores), sum(open), NULL) AS open,
  iif(EXISTS (SELECT 1 FROM feedback), sum(corrections), NULL) AS corrections,
  iif(
    EXISTS (SELECT 1 FROM stores) OR EXISTS (SELECT 1 FROM feedback),
    round(1.0 * sum(observations + corrections) / sum(sessions), 2),
    NULL
  ) AS per_session,
  max(installed) AS installed,
  iif(EXISTS (SELECT 1 FROM sessions WHERE agent IS NOT NULL), coalesce(uses, 0), NULL) AS uses,
  friction,
  round(1.0 * friction / uses, 2) AS friction_per_use,
  friction - likely_corrections AS exact_friction,
  likely_corrections
FROM counts LEFT JOIN loads ON skill_key = skill
WHERE skill IS NOT NULL
GROUP BY skill
ORDER BY sum(open + corrections) + coalesce(friction, 0) DESC, sum(sessions) DESC, skill;
