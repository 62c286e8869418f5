-- What a trace's contract is checked against. Schemas themselves have none.
SELECT path, schema, fields, body_line, coalesce(body, '')
FROM _traces JOIN _trace_details USING (file) JOIN _article_texts USING (id)
WHERE file = ? AND schema IS NOT NULL AND NOT is_schema
