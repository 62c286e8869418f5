-- What decides which of two files keeps a row that both have, most important first. The times and the last line
-- are those of the file ?1 from the line ?2 on.
SELECT
  (SELECT coalesce(max(depth), 0) FROM _threads WHERE file = ?1),
  (SELECT coalesce(min(agent_id IS NOT NULL), 0) FROM _threads WHERE file = ?1),
  coalesce(min(time), '~'), coalesce(max(time), ''), coalesce(max(line), 0),
  coalesce((SELECT sort_path || path FROM _files WHERE id = ?1), '')
FROM (
  SELECT time, line FROM _passages WHERE file = ?1 AND line >= ?2
  UNION ALL SELECT time, line FROM _facts WHERE file = ?1 AND line >= ?2
);
