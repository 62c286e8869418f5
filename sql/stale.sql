-- Old open observations that no session has needed: the ones to offer for closing.
--
-- A session that needs an entry adds a line to its `use_evidence`. Where no entry of a store has one,
-- its absence says nothing, and the entries of a `log.md` cannot have one. Undated entries come last.
-- @title Stale observations
-- @param days = 30 -- How old an entry has to be.
-- @needs observations
-- @needs SELECT 1 FROM observations WHERE coalesce(fields ->> 'use_evidence', '') NOT IN ('', '[]') -- no observation has `use_evidence`, so nothing shows which are still needed; have sessions add a line to that field of the notes that they use -- `obs query backlog` lists the oldest
-- @wants SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM observations WHERE status = 'open' AND (dialect = 'log' OR store NOT IN (SELECT store FROM stores s WHERE EXISTS (SELECT 1 FROM observations WHERE store = s.store AND coalesce(fields ->> 'use_evidence', '') NOT IN ('', '[]'))))) -- open entries in log.md, or in a store where none has `use_evidence`, are left out -- `obs query backlog` lists them
-- @hide ref, project
WITH evidenced AS MATERIALIZED (
  SELECT store FROM stores s
  WHERE EXISTS (SELECT 1 FROM observations WHERE store = s.store AND coalesce(fields ->> 'use_evidence', '') NOT IN ('', '[]'))
)
SELECT id, title, date, CAST(julianday(:today) - julianday(date) AS INTEGER) AS days, area, project, ref
FROM observations
WHERE status = 'open' AND copy_of IS NULL AND dialect <> 'log' AND store IN evidenced
  AND (:project IS NULL OR project = :project)
  AND (date IS NULL OR julianday(:today) - julianday(date) >= :days + 0)
  AND coalesce(fields ->> 'use_evidence', '') IN ('', '[]')
ORDER BY date NULLS LAST, number, ref;
