-- Every text of every record, with its ref, session and time. What a fork copied counts once, as everywhere.
SELECT t.text, p.ref, p.session_id, p.time FROM _passages p JOIN _passage_texts t USING (id) WHERE NOT p.copy
UNION ALL
SELECT concat_ws(char(10), a.title, t.head, t.body), a.ref, NULL, a.time FROM _articles a JOIN _article_texts t USING (id)
UNION ALL
SELECT data, ref, session_id, time FROM _patterns;
