-- The line after the last one of the file ?1 that has a row.
SELECT 1 + max(
  (SELECT coalesce(max(line), 0) FROM _passages WHERE file = ?1),
  (SELECT coalesce(max(line), 0) FROM _facts WHERE file = ?1),
  (SELECT coalesce(max(line), 0) FROM _requests WHERE file = ?1),
  (SELECT coalesce(max(line), 0) FROM _changes WHERE file = ?1)
);
