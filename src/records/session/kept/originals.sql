-- Each transcript, and each session of a database, once for every session in it, forgotten or not. The second
-- column is false for a session of a database.
SELECT f.path, f.listed OR t.file IS NULL, t.agent, t.session_id
FROM _files f LEFT JOIN _threads t ON t.file = f.id
WHERE f.kind = 'transcript' AND (f.listed OR t.file IS NOT NULL
  OR f.id IN (SELECT file FROM _passages WHERE kind = 'summary' AND session_id IS NOT NULL))
UNION ALL
SELECT f.path, 1, t.agent, t.session_id FROM _forgotten t JOIN _files f ON f.id = t.file
ORDER BY 1;
