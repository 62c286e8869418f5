-- The period that the flags ask for, in UTC and without its end. An open end sorts before or after every time.
period(since_time, until_time) AS (SELECT coalesce(:since_time, ''), coalesce(:until_time, '9999~'))
