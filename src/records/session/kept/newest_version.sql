-- The newest version of the file ?1 that has the session ?2. The sort paths of versions differ only in their last digits.
SELECT other.path
FROM _files f CROSS JOIN _threads t ON t.session_id = ?2 CROSS JOIN _files other ON other.id = t.file
WHERE f.id = ?1 AND rtrim(other.sort_path, '0123456789') = rtrim(f.sort_path, '0123456789')
ORDER BY other.sort_path DESC, other.path
LIMIT 1;
