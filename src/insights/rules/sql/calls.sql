-- The calls of the session ?1, with what a fork copied. One without a result may have a copy that went on to get one.
-- If ?2 is set, each comes with the lines that its result reports as added.
SELECT k.id, c.file, c.line, k.turn, k.cwd, coalesce(c.tool, ''),
  iif(c.shell IS NULL, NULL, (SELECT command FROM _passage_texts WHERE id = k.id)), c.call_id, r.id, r.failure,
  c.copy, c.agent_id IS NULL,
  iif(?2, (SELECT lines FROM _changes WHERE file = r.file AND line = r.line AND call_id = r.call_id AND target IS NULL), NULL)
FROM _calls k CROSS JOIN _passages c ON c.id = k.id
LEFT JOIN _passages r ON r.id = coalesce(k.result, (SELECT result FROM _counted_calls WHERE id = k.id))
WHERE k.session = ?1
ORDER BY k.number;
