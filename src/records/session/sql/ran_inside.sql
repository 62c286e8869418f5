-- Whether the thread ?1, or else the file ?2, names a folder of the workspace.
SELECT 1
FROM _selections s CROSS JOIN _locations l USING (file) CROSS JOIN _folders f ON f.key = l.folder
WHERE (s.thread = ?1 OR s.file = ?2) AND f.inside;
