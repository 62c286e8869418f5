-- Summaries lie in any file. The one that reaches furthest into the conversation is the latest.
SELECT t.text
FROM _passages s JOIN _passage_texts t USING (id)
WHERE s.session_id = ? AND s.kind = 'summary'
ORDER BY (SELECT max(position) FROM _passages leaf WHERE leaf.key = s.key AND leaf.role IS NOT NULL) DESC, s.ref DESC;
