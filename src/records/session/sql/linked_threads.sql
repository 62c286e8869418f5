-- The threads that name another, as their parent or as the one that they copy.
SELECT t.file, coalesce(t.thread, t.session_id), t.parent, link.origin, t.session_id, t.scope, t.depth
FROM (
  SELECT file, session_id, coalesce(origin, parent) AS origin FROM _threads WHERE coalesce(origin, parent) IS NOT NULL
  UNION ALL SELECT file, session_id, value FROM _facts WHERE kind = 'origin'
) link CROSS JOIN _threads t USING (file, session_id) CROSS JOIN _files f ON f.id = t.file
ORDER BY f.sort_path, f.path, t.line, link.origin;
