-- The records that have a number in a store, each with whether it is marked as a copy.
SELECT file, ref, line, dialect = 'log', archived, copy_of IS NOT NULL FROM _observations
WHERE number = ? AND store = ? ORDER BY path, line
