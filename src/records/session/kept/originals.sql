-- Each transcript, and each session of a database, once for every session in it.
SELECT f.path, f.listed, t.agent, t.session_id
FROM _files f LEFT JOIN _threads t ON t.file = f.id
WHERE f.kind = 'transcript' AND (f.listed OR t.file IS NOT NULL)
ORDER BY f.id;
