-- A session's files. The one that is named for it comes first, and the sub-agents' last, as they started.
-- Of several versions of one file, the order is that in which they win equal rows: the original, then the shorter.
SELECT t.file, f.path, f.project, t.agent, t.time, t.agent_id IS NOT NULL, f.modified,
  f.size, coalesce(f.hash, 0), t.seq_offset
FROM _threads t JOIN _files f ON f.id = t.file
WHERE t.session_id = ?1
ORDER BY t.agent_id IS NOT NULL, t.agent_id IS NULL AND instr(f.path, ?1) = 0, t.time,
  instr(f.path, 'v1-machine-') > 0,
  -- Of two that went different ways, the one that ended first wins. That is slow to find, so a lone file is spared.
  CASE WHEN t.agent_id IS NULL AND EXISTS (
    SELECT 1 FROM _threads o JOIN _files g ON g.id = o.file
    WHERE o.session_id = ?1 AND o.file <> t.file AND o.agent_id IS NULL AND o.time IS t.time
      AND (instr(g.path, 'v1-machine-') > 0) = (instr(f.path, 'v1-machine-') > 0)
  ) THEN (
    SELECT max(time) FROM (
      SELECT time FROM _passages WHERE file = t.file UNION ALL SELECT time FROM _facts WHERE file = t.file
    )
  ) END,
  (SELECT max(line) FROM _passages WHERE file = t.file), f.path;
