-- The observations that were started from a session, oldest first.
SELECT ref, coalesce(body, '') FROM observations
WHERE copy_of IS NULL AND instr(session_context, 'obs show ') > 0
ORDER BY date, number, ref;
