-- Old open observations that no session has needed: the ones to offer for closing.
--
-- A session that needs an entry adds a line to its `use_evidence`. Entries without a date come last.
-- @title Stale observations
-- @param days = 30 -- How old an entry has to be.
-- @hide ref, project
SELECT id, title, date, CAST(julianday(:today) - julianday(date) AS INTEGER) AS days, area, project, ref
FROM observations
WHERE status = 'open'
  AND (date IS NULL OR julianday(:today) - julianday(date) >= :days + 0)
  AND coalesce(fields ->> 'use_evidence', '') IN ('', '[]')
ORDER BY date NULLS LAST, number, ref;
