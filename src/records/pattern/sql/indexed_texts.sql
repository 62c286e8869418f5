-- A log's records from a line on, in the order in which the search index takes them.
SELECT id, data FROM _patterns WHERE id IN (SELECT id FROM _patterns WHERE file = ? AND line >= ?) ORDER BY id
