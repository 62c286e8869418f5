-- The skills at the path ?1, with the key ?2 or with the name ?3. A relative path is one of the workspace.
SELECT * FROM skills WHERE path IN (?1, ?1 || '/SKILL.md') OR skill_key = ?2 OR name = ?3 COLLATE NOCASE
ORDER BY installed DESC, enabled DESC, path GLOB '/*' OR path GLOB '?:*', path
