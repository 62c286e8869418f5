-- The calls that made the commit whose hash starts with ?1 at about the time ?2, going by what git printed.
-- A call may start up to an hour earlier, since hooks and tests run in it, and the clocks may differ by 15 minutes.
SELECT c.time, c.session_id, c.ref, s.title
FROM sessions s CROSS JOIN tool_calls c ON c.session_id = s.session_id
WHERE s.session_id IN (
    SELECT session_id FROM active_spans
    WHERE ended_at >= datetime(?2 - 900, 'unixepoch') AND started_at <= datetime(?2 + 900, 'unixepoch'))
  AND c.time BETWEEN datetime(?2 - 3600, 'unixepoch') AND datetime(?2 + 900, 'unixepoch')
  AND c.command LIKE '%git%commit%' AND c.output GLOB '*[[]* ' || ?1 || '*]*'
ORDER BY c.time, c.ref;
