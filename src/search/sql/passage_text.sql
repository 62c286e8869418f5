-- What a hit shows of a passage, with its session's title.
SELECT line, text, session_id, role, (SELECT title FROM sessions WHERE session_id = p.session_id)
FROM _passage_hits p
WHERE id = ?;
