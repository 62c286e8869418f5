-- The files that the session ?1 changed, and whether it did so after its last commit. Those of its project come
-- first, and then the most changed.
WITH last_commit AS (
  SELECT coalesce(time, '') AS time, line FROM commits WHERE session_id = ?1 ORDER BY 1 DESC, 2 DESC LIMIT 1
)
SELECT e.file, sum(e.added), sum(e.removed), coalesce(max((coalesce(e.time, ''), e.line) > (c.time, c.line)), 0)
FROM edits e LEFT JOIN last_commit c
WHERE e.session_id = ?1
GROUP BY e.file
ORDER BY e.file GLOB '/*' OR e.file GLOB '?:*', total(e.added) + total(e.removed) DESC, e.file;
