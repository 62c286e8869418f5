-- Where a markdown record stands. It touches no text.
SELECT a.ref, f.path, f.project, a.time, a.status
FROM _articles a JOIN _files f ON f.id = a.file
WHERE a.id = ?;
