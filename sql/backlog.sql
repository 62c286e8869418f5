-- Every open observation, oldest first.
--
-- An entry whose text has no labelled parts has all of it as its `issue`.
-- @title Backlog
-- @param skill = NULL -- Only the entries that name or propose this skill, or name a file in it.
-- @param target = NULL -- Only the entries about this file, folder or skill. The end of a path is enough.
-- @needs observations
-- @needs SELECT 1 WHERE :skill IS NULL OR skill_key(:skill) IN (SELECT skill_key FROM observation_targets UNION ALL SELECT skill_key FROM observation_proposals) -- no observation, open or closed, names that skill -- `obs query targets` lists what they name
-- @hide date, targets, ref, project
-- @unfold issue, improvement
WITH of_skill AS (
  SELECT ref FROM observation_targets WHERE skill_key = skill_key(:skill)
  UNION ALL
  SELECT ref FROM observation_proposals WHERE skill_key = skill_key(:skill)
),
wanted(segments) AS MATERIALIZED (
  SELECT replace('/' || trim(replace(:target, '\', '/'), '/') || '/', '/./', '/')
),
of_target AS (
  SELECT ref
  FROM wanted, observation_targets
  WHERE instr('/' || replace(target, '\', '/') || '/', segments) > 0
    OR (skill_key = skill_key(:target) AND :target NOT GLOB '?*[./]*')
)
SELECT
  o.id,
  o.title,
  o.date,
  CAST(julianday(:today) - julianday(o.date) AS INTEGER) AS days,
  o.area,
  (SELECT group_concat(t.target, ', ' ORDER BY t.target) FROM observation_targets t WHERE t.ref = o.ref) AS targets,
  o.project,
  o.ref,
  coalesce(issue, iif(improvement IS NULL, body, NULL)) AS issue, improvement
FROM observations o
WHERE o.status = 'open' AND o.copy_of IS NULL AND (:project IS NULL OR o.project = :project)
  AND (:skill IS NULL OR o.ref IN of_skill)
  AND (:target IS NULL OR o.ref IN of_target)
ORDER BY o.date NULLS LAST, o.number, o.ref;
