-- Where and when the write ?1 was made, and the title of its session ?2.
SELECT file.path || ':' || f.line, f.time, (SELECT title FROM sessions WHERE session_id = ?2)
FROM _facts f JOIN _files file ON file.id = f.file WHERE f.id = ?1;
