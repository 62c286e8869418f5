-- Every open observation, oldest first.
-- @title Backlog
-- @hide date, targets, ref, project
SELECT
  o.id,
  o.title,
  o.date,
  CAST(julianday(:today) - julianday(o.date) AS INTEGER) AS days,
  o.area,
  (SELECT group_concat(t.target, ', ' ORDER BY t.target) FROM observation_targets t WHERE t.ref = o.ref) AS targets,
  o.project,
  o.ref
FROM observations o
WHERE o.status = 'open'
ORDER BY o.date NULLS LAST, o.number, o.ref;
