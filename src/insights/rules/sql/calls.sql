-- The calls of the session ?1, with what a fork copied. One without a result may have a copy that went on to get one.
SELECT k.id, c.file, c.line, k.turn, k.cwd, coalesce(c.tool, ''),
  iif(c.shell IS NULL, NULL, (SELECT command FROM _passage_texts WHERE id = k.id)), c.call_id, r.id, r.failure,
  c.copy, c.agent_id IS NULL
FROM _calls k CROSS JOIN _passages c ON c.id = k.id
LEFT JOIN _passages r ON r.id = coalesce(k.result, (SELECT result FROM _counted_calls WHERE id = k.id))
WHERE k.session = ?1
ORDER BY k.number;
