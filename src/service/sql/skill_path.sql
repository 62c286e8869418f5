-- The file of the skill ?1 in the workspace. Of several copies, the one in the folder of the agent ?2 is what it loaded.
SELECT path FROM skills
WHERE skill_key = ?1 AND path NOT GLOB '[/~]*' AND path NOT GLOB '?:*' AND path NOT GLOB '../*'
ORDER BY instr(path, '.' || ?2 || '/') = 0, NOT installed, path
LIMIT 1;
