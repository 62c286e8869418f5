-- The tool and the input of a passage, if it is a call.
SELECT coalesce(p.tool, ''), coalesce(t.text, '')
FROM _passages p JOIN _passage_texts t USING (id) WHERE id = ? AND p.kind = 'call';
