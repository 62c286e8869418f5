-- The enabled skills' triggers of one kind. Equal ones come together, so that each is compiled once.
SELECT s.path, t.value FROM _skill_triggers t JOIN _skills s USING (file)
WHERE s.enabled AND t.kind = ? ORDER BY t.value
