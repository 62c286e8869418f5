-- The observations of store ?1, other than ?2, that it cites (the JSON array ?4) or that might cite
-- its number ?3. Whether those digits are a citation is decided in Rust.
SELECT id, status, title, ref, number, resolution, fields, body FROM observations
WHERE store IS nullif(?1, '') AND ref <> ?2 AND (
  number IN (SELECT value FROM json_each(?4))
  OR instr(fields, ?3) OR instr(body, ?3) OR instr(title, ?3) OR instr(resolution, ?3)
)
ORDER BY number, ref
