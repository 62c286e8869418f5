-- A file can repeat a call or a result in a record with a new id. In the file ?1 from the line ?2 on, each
-- such repeat gets the identity of the first, and so becomes its copy.
UPDATE _passages SET key = repeats.key, scope = repeats.scope
FROM (
  SELECT later.id, first.key, first.scope, min(first.position)
  FROM _passages later CROSS JOIN _passages first
    ON first.file = later.file AND first.call_id = later.call_id AND first.kind = later.kind
      AND first.position < later.position AND first.time = later.time
  WHERE later.file = ?1 AND later.line >= ?2 AND first.key IS NOT NULL
    AND (SELECT text FROM _passage_texts WHERE id = first.id) IS (SELECT text FROM _passage_texts WHERE id = later.id)
  GROUP BY later.id
) repeats
WHERE _passages.id = repeats.id;
