-- The damaged lines of the session ?1, each with the turn that it opens or lies in.
SELECT coalesce(
    (SELECT t.number FROM _sessions s JOIN _turns t ON t.session = s.id
      WHERE s.session_id = ?1 AND t.file = f.file AND t.line = f.line AND t.prompt IS NULL),
    (SELECT turn FROM _stretches WHERE file = f.file AND session_id = ?1 AND line <= f.line
      ORDER BY line DESC, position DESC LIMIT 1),
    0
  ), f.line
FROM _facts f WHERE f.session_id = ?1 AND f.kind = 'damage'
ORDER BY f.line
LIMIT 1000;
