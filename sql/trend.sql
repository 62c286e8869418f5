-- Observations opened and closed in each ISO week, and the open queue at its end.
--
-- Files do not say when an entry was parked, nor always when it closed. Such entries count as opened
-- but never as queued, so that the last figure is today's queue. An undated entry was always there.
-- @title Trend
-- @needs observations
-- @chart line week queue opened closed
WITH changes(day, opened, closed, queued) AS MATERIALIZED (
  SELECT date, count(*), 0, count(*) FILTER (WHERE status = 'open' OR closed_on > coalesce(date, ''))
  FROM observations WHERE copy_of IS NULL AND (:project IS NULL OR project = :project) GROUP BY date
  UNION ALL
  SELECT closed_on, 0, count(*), -sum(closed_on > coalesce(date, ''))
  FROM observations WHERE closed_on IS NOT NULL AND copy_of IS NULL AND (:project IS NULL OR project = :project)
  GROUP BY closed_on
),
-- One mistyped year must not add centuries of empty weeks.
bounds AS MATERIALIZED (
  SELECT date(coalesce(:since, max(min(day), date(coalesce(:until, :today), '-10 years'))), '-6 days', 'weekday 1') AS first,
    coalesce(:until, :today) AS last
  FROM changes
  HAVING count(*) > 0
),
mondays(monday) AS (
  SELECT first FROM bounds
  UNION ALL SELECT date(monday, '+7 days') FROM mondays, bounds WHERE date(monday, '+7 days') <= last
),
weeks AS (
  SELECT date(day, '-6 days', 'weekday 1') AS monday, sum(opened) AS opened, sum(closed) AS closed,
    sum(sum(queued)) OVER (ORDER BY date(day, '-6 days', 'weekday 1')) AS queue
  FROM (SELECT * FROM changes UNION ALL SELECT monday, 0, 0, 0 FROM mondays)
  GROUP BY 1
)
SELECT strftime('%G-W%V', monday) AS week, monday, opened, closed, queue
FROM weeks, bounds
WHERE monday BETWEEN first AND last
ORDER BY monday;
