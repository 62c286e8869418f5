-- Everything parked, and what it waits for.
--
-- Equal conditions stand together, since one event can release many entries.
-- @title Parked
-- @needs observations
-- @hide date, ref, project
SELECT id, title, parked_until, date,
  CASE
    WHEN parked_until IS NULL THEN 'no condition'
    WHEN date(substr(parked_until, 1, 10), '+0 days') = substr(parked_until, 1, 10) AND substr(parked_until, 1, 10) <= :today
      THEN 'the day has come'
  END AS remark,
  project, ref
FROM observations
WHERE status = 'parked' AND copy_of IS NULL AND (:project IS NULL OR project = :project)
ORDER BY parked_until, number, ref;
