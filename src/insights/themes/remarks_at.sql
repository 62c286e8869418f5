-- The friction at the line ?2 of the file ?1 or with its words there, and then the prompt there, as in `remarks.sql`.
SELECT s.session_id, f.time, f.ref, f.kind, f.text, f.skill_key, f.tool, f.command, f.signature
FROM _sessions s CROSS JOIN _friction f ON f.session = s.id
WHERE s.session_id IN (SELECT session_id FROM _threads WHERE file = ?1)
  AND (f.file = ?1 AND f.line = ?2 OR f.prompt IN (SELECT id FROM _passages WHERE file = ?1 AND line = ?2))
UNION ALL
SELECT session_id, time, ref, NULL, remark, NULL, NULL, NULL, NULL
FROM _passages
WHERE file = ?1 AND line = ?2 AND +kind = 'prompt';
