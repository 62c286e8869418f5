-- What the process ?2 of the session ?1 printed after the line ?3, and whether it failed. Codex leaves a slow command
-- running, and reads on with further calls.
SELECT output, failure IS 'error' FROM tool_calls
WHERE session_id = ?1 AND tool = 'write_stdin' AND line > ?3 AND output IS NOT NULL
  AND iif(json_valid(input), CAST(input ->> 'session_id' AS TEXT), NULL) = ?2
ORDER BY time, line;
