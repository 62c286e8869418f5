-- Where a fix may reach one skill or copy and miss its relatives.
--
-- Declined and superseded entries lead to no fix, and are left out.
-- @title Siblings
-- @hide ref

-- @common
WITH notes AS NOT MATERIALIZED (
  SELECT * FROM observations
  WHERE +status IN ('open', 'parked', 'actioned') AND copy_of IS NULL AND (:project IS NULL OR project = :project)
);

-- @section unchecked Siblings not checked, or only assumed
-- @needs observations
SELECT id, title, status, siblings_checked, ref
FROM notes
WHERE dialect <> 'log' AND coalesce(siblings_checked LIKE '%assumed%', 1)
ORDER BY number, ref;

-- @section families Members of a family that an entry says nothing of
-- @needs observations
-- @needs SELECT 1 FROM skill_families -- no family is declared; write lines such as `- release: tag-it, ship-it` in the store's skill-families.md
WITH members AS MATERIALIZED (SELECT DISTINCT store, family, skill_key FROM skill_families)
SELECT o.id, o.title, named.family, group_concat(DISTINCT other.skill_key ORDER BY other.skill_key) AS unmentioned, o.ref
FROM members named
CROSS JOIN observation_targets t ON t.skill_key = named.skill_key
CROSS JOIN notes o ON o.ref = t.ref AND o.store = named.store
CROSS JOIN members other ON other.store = named.store AND other.family = named.family
WHERE o.dialect <> 'log'
  AND NOT EXISTS (SELECT 1 FROM observation_targets u WHERE u.ref = o.ref AND +u.skill_key = other.skill_key)
  AND instr(lower(coalesce(o.siblings_checked, '')), other.skill_key) = 0
GROUP BY o.ref, named.family
ORDER BY o.number, o.ref, named.family;

-- @section partial Resolutions that name only some of the skills
-- @needs observations
SELECT id, title, group_concat(skill_key, ',' ORDER BY skill_key) FILTER (WHERE NOT is_named) AS unmentioned, ref
FROM (
  SELECT DISTINCT o.id, o.number, o.title, o.ref, t.skill_key, instr(lower(o.resolution), t.skill_key) > 0 AS is_named
  FROM observations o CROSS JOIN observation_targets t ON t.ref = o.ref
  WHERE +o.status = 'actioned' AND o.copy_of IS NULL AND +t.skill_key IS NOT NULL AND (:project IS NULL OR o.project = :project)
)
GROUP BY ref
HAVING max(is_named) AND NOT min(is_named)
ORDER BY number, ref;

-- @section drifted Copies of a skill that differ
-- @needs skills
SELECT skill_key AS skill, count(*) AS copies, count(DISTINCT hash) AS versions, group_concat(path, ', ' ORDER BY path) AS paths
FROM skills
WHERE :project IS NULL OR skill_key IN (SELECT skill_key FROM skills WHERE project = :project)
GROUP BY skill_key
HAVING versions > 1
ORDER BY skill_key;

-- @section legacy Legacy
-- @needs observations
-- @inline {entries} more in log.md, which has no sibling check
SELECT count(*) AS entries
FROM notes
WHERE dialect = 'log' AND siblings_checked IS NULL
HAVING entries > 0;
