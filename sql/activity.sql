-- Sessions and hours for each day that had any, latest first.
--
-- A session belongs to the day on which it started, in your time zone.
-- @title Activity
-- @needs sessions
-- @chart bar day sessions hours
SELECT date(started_at, 'localtime') AS day, count(*) AS sessions, round(sum(duration_minutes + 0.0) / 60, 1) AS hours
FROM sessions
WHERE started_at >= coalesce(:since_time, '') AND started_at < coalesce(:until_time, '9999~')
GROUP BY day
ORDER BY day DESC;
