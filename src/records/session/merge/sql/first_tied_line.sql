-- The first line of the file ?1, up to ?2, with a fact that a row from the line ?2 on can bear on: its call's result,
-- its diff, or the same effect told again. A diff that names no call may be that of any write before it.
SELECT min(?2, coalesce(min(tied), ?2))
FROM (
  SELECT (SELECT min(f.line) FROM _facts f WHERE f.file = ?1 AND f.call_id = later.call_id) AS tied
  FROM (
    SELECT call_id FROM _passages WHERE file = ?1 AND line >= ?2
    UNION ALL SELECT call_id FROM _facts WHERE file = ?1 AND line >= ?2
    UNION ALL SELECT call_id FROM _changes WHERE file = ?1 AND line >= ?2
  ) later
  UNION ALL SELECT 0 FROM _changes WHERE file = ?1 AND line >= ?2 AND +call_id IS NULL AND target IS NULL
);
