-- The requests of the session ?1 that a running total on the line ?3 of the file ?2 includes: those above it, and
-- those of other files, such as sub-agents', that were made before its own file went on. Each comes once, and a
-- copy only if the session has no original, as in a fork.
WITH covered AS (
  SELECT r.*, f.path, row_number() OVER (
    PARTITION BY r.key, iif(r.key IS NULL, r.id, NULL) ORDER BY r.copy, r.output DESC, f.path, r.line, r.nth
  ) AS place
  FROM _requests r JOIN _files f ON f.id = r.file
  WHERE r.session_id = ?1 AND r.model IS NOT NULL AND r.input IS NOT NULL AND r.output IS NOT NULL
    AND coalesce(r.recorded_cost, 0) <= 0
    AND iif(r.file = ?2, r.line < ?3,
      coalesce(r.time < (SELECT min(time) FROM _passages WHERE file = ?2 AND line > ?3), TRUE))
)
SELECT id, copy, model, input, coalesce(cached, 0), coalesce(cache_write, 0), hour_cache_write, output
FROM covered WHERE place = 1
ORDER BY path, line, nth;
