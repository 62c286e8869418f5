-- A session's names and titles, oldest first. A side file that lists names is newer than any transcript,
-- and an original is newer than its kept copy.
SELECT p.kind, (SELECT text FROM _passage_texts WHERE id = p.id)
FROM _passages p
LEFT JOIN _threads t ON t.file = p.file AND t.session_id = p.session_id
WHERE p.session_id = ? AND p.role IS NULL AND p.kind <> 'summary'
ORDER BY t.file IS NULL, t.time, instr((SELECT path FROM _files WHERE id = p.file), 'v1-machine-') = 0,
  (SELECT path FROM _files WHERE id = p.file), p.line, p.id;
