-- Observations opened and closed in each ISO week, and the open queue at its end.
--
-- A parked entry leaves the queue on the day that its file gives, and else today, so parking changes no past week.
-- One that closed on an unknown day counts as opened but never as queued. An undated entry was always there.
-- @title Trend
-- @needs observations
-- @chart line week queue opened closed
WITH entries AS MATERIALIZED (
  SELECT date, status, closed_on, iif(status = 'parked', coalesce(resolved, :today), closed_on) AS left_on
  FROM observations WHERE copy_of IS NULL AND (:project IS NULL OR project = :project)
),
changes(day, opened, closed, queued) AS MATERIALIZED (
  SELECT date, count(*), 0, count(*) FILTER (WHERE status = 'open' OR left_on > coalesce(date, '')) FROM entries GROUP BY date
  UNION ALL
  SELECT left_on, 0, count(closed_on), -sum(left_on > coalesce(date, '')) FROM entries WHERE left_on IS NOT NULL GROUP BY left_on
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
