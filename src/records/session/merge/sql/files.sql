-- A session's files. The one that is named for it comes first, and the sub-agents' last, as they started.
-- Of several versions of one file, the order is that in which they win equal rows: the one that ended first, or
-- is shorter. A kept copy stands where its original did.
SELECT t.file, f.path, f.project, t.agent, t.time, t.agent_id IS NOT NULL, f.modified,
  f.size, coalesce(f.hash, 0), t.seq_offset
FROM _threads t JOIN _files f ON f.id = t.file
WHERE t.session_id = ?1
ORDER BY t.agent_id IS NOT NULL, t.agent_id IS NULL AND instr(f.sort_path, ?1) = 0, t.time,
  -- Of two that went different ways, the one that ended first wins. That is slow to find, so a lone file is spared.
  CASE WHEN t.agent_id IS NULL AND EXISTS (
    SELECT 1 FROM _threads o
    WHERE o.session_id = ?1 AND o.file <> t.file AND o.agent_id IS NULL AND o.time IS t.time
  ) THEN (
    SELECT max(time) FROM (
      SELECT time FROM _passages WHERE file = t.file UNION ALL SELECT time FROM _facts WHERE file = t.file
    )
  ) END,
  (SELECT max(line) FROM _passages WHERE file = t.file), f.sort_path, f.path;
