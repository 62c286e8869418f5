-- Sessions and hours for each day that had any, latest first.
--
-- A session counts on every day on which it was active, in your time zone. Hours are time worked: pauses of more
-- than 15 minutes are left out, and time in which several sessions ran counts once.
-- @title Activity
-- @needs sessions
-- @chart bar day sessions hours
WITH parts(previous_active_at, day, started_at, ended_at, last_active_at) AS (
  SELECT iif(previous_active_at < :since_time, NULL, previous_active_at), date(max(started_at, coalesce(:since_time, '')), 'localtime'),
    max(started_at, coalesce(:since_time, '')), ended_at, last_active_at
  FROM active_spans
  WHERE last_active_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
    AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
  UNION ALL
  -- What runs past midnight goes on in the next day.
  SELECT NULL, date(day, '+1 day'), datetime(day, '+1 day', 'utc'), ended_at, last_active_at
  FROM parts
  WHERE date(last_active_at, 'localtime') > day AND day < coalesce(:until, '9999-12-31')
),
days AS (
  SELECT day, count(*) FILTER (WHERE previous_active_at IS NULL OR date(previous_active_at, 'localtime') < day) AS sessions,
    covered_seconds(unixepoch(started_at), unixepoch(ended_at)) AS seconds,
    max(0, unixepoch(max(ended_at)) - unixepoch(day, '+1 day', 'utc')) AS past_midnight
  FROM parts
  GROUP BY day
)
SELECT day, sessions, round((seconds - past_midnight) / 3600.0, 1) AS hours
FROM days
ORDER BY day DESC;
