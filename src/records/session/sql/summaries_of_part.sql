-- The summaries in the file ?1 from the line ?2 on, and those that name one of these lines.
SELECT id FROM _passages WHERE file = ?1 AND line >= ?2 AND +kind = 'summary'
UNION ALL
SELECT s.id FROM _passages p CROSS JOIN _passages s ON s.key = p.key AND s.kind = 'summary'
WHERE p.file = ?1 AND p.line >= ?2;
