-- The session that holds the line ?2 of the file ?1, and that file's path.
SELECT t.session_id, f.path FROM _threads t JOIN _files f ON f.id = t.file
WHERE t.file = ?1
ORDER BY t.line > ?2, abs(t.line - ?2)
LIMIT 1;
