-- The problems of the file ?1 from line ?2 on: up to line ?3 if that is given, and before the next entry of a log.
SELECT ref, severity, code, message FROM problems
WHERE path = ?1 AND line >= ?2 AND (?3 IS NULL OR line <= ?3)
  AND line < coalesce((SELECT min(o.line) FROM observations o
                       WHERE o.path = ?1 AND o.ref <> o.path AND o.line > ?2), line + 1)
ORDER BY line, code, message
