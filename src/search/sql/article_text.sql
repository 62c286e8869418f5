-- A markdown record's title, and its head and body with the lines at which they start.
SELECT title, line, head, body_line, body
FROM _articles JOIN _article_texts USING (id)
WHERE id = ?;
