-- Where a pattern stands. It has no status.
SELECT ref, path, project, time, NULL
FROM _patterns p JOIN _files f ON f.id = p.file
WHERE p.id = ?;
