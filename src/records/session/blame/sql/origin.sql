-- Where and when the write ?1 was made, and the prompt of its turn. A sub-agent's turn is told by the time.
SELECT file.path || ':' || f.line, f.time, (
  SELECT t.prompt FROM turns t
  WHERE t.session_id = f.session_id AND iif(t.path = file.path, t.line <= f.line, t.time <= f.time)
  ORDER BY t.number DESC LIMIT 1
)
FROM _facts f JOIN _files file ON file.id = f.file
WHERE f.id = ?1;
