-- `narrowed` has the observations that pass every filter but the status, and `chosen` those that pass that too.
-- Dates choose closed entries by when they closed, and the others by when they were written.
WITH narrowed AS NOT MATERIALIZED (
  SELECT * FROM observations
  WHERE copy_of IS NULL
    AND (:project IS NULL OR project = :project) AND (:store IS NULL OR store = :store)
    AND (:area IS NULL OR coalesce(area, '(none)') = :area)
    AND (:target IS NULL OR ref IN (
      SELECT ref FROM observation_targets WHERE skill_key = :skill OR :target IN (target, project || ': ' || target)
      UNION ALL
      SELECT ref FROM observation_proposals WHERE skill_key = :skill
    ))
    AND (coalesce(:since, :until) IS NULL OR iif(:status IN ('all', 'open', 'parked'), date, closed_on)
      BETWEEN coalesce(:since, '') AND coalesce(:until, '9999~'))
),
chosen AS NOT MATERIALIZED (
  SELECT * FROM narrowed WHERE :status IN ('all', status) OR :status = 'closed' AND status NOT IN ('open', 'parked')
)
