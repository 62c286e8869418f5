-- What decides which of two files keeps a row that both have, most important first.
SELECT
  (SELECT coalesce(max(depth), 0) FROM _threads WHERE file = ?1),
  (SELECT coalesce(min(agent_id IS NOT NULL), 0) FROM _threads WHERE file = ?1),
  coalesce(min(time), '~'), max(time), max(line),
  (SELECT path FROM _files WHERE id = ?1)
FROM (SELECT time, line FROM _passages WHERE file = ?1 UNION ALL SELECT time, line FROM _facts WHERE file = ?1);
