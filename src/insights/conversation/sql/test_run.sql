-- The call ?2 of the session ?1, with how many files were changed after it. Some agents record no times.
SELECT coalesce(c.turn, 0), coalesce(c.command, ''), c.output, c.failure IS NOT NULL, c.line,
  (SELECT count(DISTINCT e.file) FROM edits e
    WHERE e.session_id = ?1 AND (coalesce(e.time, ''), e.line) > (coalesce(c.time, ''), c.line))
FROM tool_calls c WHERE c.session_id = ?1 AND c.ref = ?2;
