-- `listed` has the observations that pass every filter but the status, once for each tab that lists them, and `chosen`
-- those of one tab. Dates choose by the day of closing in the tabs of closed entries, and else by the day of writing.
WITH aim(name) AS MATERIALIZED (
  -- A target as the list of targets names it, else the skill that it is one spelling of.
  SELECT coalesce(
    (SELECT :target FROM observation_targets WHERE target = :target AND skill_key IS NULL),
    (SELECT skill_key FROM observation_targets WHERE target = :target),
    :skill
  )
),
narrowed AS NOT MATERIALIZED (
  SELECT * FROM observations
  WHERE copy_of IS NULL
    AND (:project IS NULL OR project = :project) AND (:store IS NULL OR store = :store)
    AND (:area IS NULL OR coalesce(area, '(none)') = :area)
    AND (:target IS NULL OR ref IN (
      SELECT ref FROM aim, observation_targets WHERE coalesce(skill_key, target) = name OR project || ': ' || target = :target
    ))
    AND (:proposes IS NULL OR ref IN (SELECT ref FROM observation_proposals WHERE coalesce(skill_key, skill) = :proposes))
),
tabs(tab) AS (VALUES ('open'), ('parked'), ('closed'), ('actioned'), ('declined'), ('superseded'), ('all')),
listed AS NOT MATERIALIZED (
  SELECT tab, narrowed.* FROM tabs CROSS JOIN narrowed
  WHERE (tab IN ('all', status) OR tab = 'closed' AND status NOT IN ('open', 'parked'))
    AND (coalesce(:since, :until) IS NULL OR iif(tab IN ('all', 'open', 'parked'), date, closed_on)
      BETWEEN coalesce(:since, '') AND coalesce(:until, '9999~'))
),
chosen AS NOT MATERIALIZED (SELECT * FROM listed WHERE tab = :status)
