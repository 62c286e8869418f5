-- Where a passage stands. It touches no text.
SELECT p.ref, f.path, (SELECT project FROM sessions WHERE session_id = p.session_id), p.time, p.line
FROM _passages p JOIN _files f ON f.id = p.file
WHERE p.id = ?;
