-- The sessions that read or wrote the file with the name ?1 in its project, or the absolute path ?2. Sessions
-- of the project ?3 come first, since another project may only have a file of the same name.
SELECT s.started_at, s.ref, s.session_id, s.project, s.title, f.reads, f.writes,
  (SELECT sum(added) FROM edits e WHERE e.session_id = s.session_id AND e.file = f.file) AS added,
  (SELECT sum(removed) FROM edits e WHERE e.session_id = s.session_id AND e.file = f.file) AS removed
FROM file_touches f CROSS JOIN sessions s ON s.session_id = f.session_id
WHERE f.file IN (?1, ?2)
ORDER BY s.project IS NOT ?3, coalesce(f.writes, 0) = 0, s.started_at DESC, s.ref;
