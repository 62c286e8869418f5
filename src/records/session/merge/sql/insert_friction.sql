-- The event ?2 of the session ?1, of the kind ?3. The passage ?4 shows it, or for an interrupt the fact ?5. It is about
-- the call ?6, the person's words are the prompt ?7 or the reason ?8, and the skill ?9 was in use in the turn ?10.
INSERT INTO _friction (session, number, kind, time, file, line, ref, skill_key, tool, target, signature, prompt, command, text, turn)
SELECT ?1, ?2, ?3, e.time, e.file, e.line, e.ref, ?9, (SELECT tool FROM _passages WHERE id = ?6), c.target, e.signature, ?7,
  c.command, coalesce(?8, (SELECT text FROM _passage_texts WHERE id = ?7)), ?10
FROM (
  SELECT time, file, line, ref, signature FROM _passages WHERE id = ?4
  UNION ALL
  SELECT time, file, line, (SELECT path FROM _files WHERE id = a.file) || ':' || line, NULL FROM _facts a WHERE id = ?5
) e
LEFT JOIN _passage_texts c ON c.id = ?6;
