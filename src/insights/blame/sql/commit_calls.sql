-- The calls that made the commit whose hash starts with ?1 at about the time ?2, going by what git printed.
-- A call may start up to an hour earlier, since hooks and tests run in it, and the clocks may differ by 15 minutes.
SELECT c.time, c.session_id, c.ref, s.title
FROM commits c JOIN sessions s USING (session_id)
WHERE c.sha GLOB ?1 || '*' AND c.time BETWEEN datetime(?2 - 3600, 'unixepoch') AND datetime(?2 + 900, 'unixepoch')
ORDER BY c.time, c.ref;
