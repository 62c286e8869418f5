-- The traces with ?1 as their lineage label or file name, and the schemas with it as their id.
SELECT * FROM traces
WHERE lineage = ?1 OR substr(path, -length(?1) - 1) = '/' || ?1 OR (is_schema AND schema = ?1)
ORDER BY path
