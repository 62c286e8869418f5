-- The simple commands that the session ?1 really ran, the latest first.
SELECT ref, coalesce(program, ''), coalesce(arguments, '[]') FROM shell_commands
WHERE session_id = ?1 AND kind = 'program' AND coalesce(failure, 'error') = 'error'
ORDER BY time DESC, line DESC, ref DESC;
