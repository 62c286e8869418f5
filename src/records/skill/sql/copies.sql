-- The other copies of the skill with the key ?1, the path ?2 and the hash ?3.
SELECT ref, iif(hash = ?3, 'same', 'drifted') AS state FROM skills
WHERE skill_key = ?1 AND path <> ?2 ORDER BY installed DESC, path
