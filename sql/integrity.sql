-- Whether the records can be trusted: digests, checksums, doubled ids and problems.
-- @title Integrity

-- @section verdicts Digests
-- @needs SELECT 1 FROM trace_digests -- no trace has a digest to check -- `obs seal` writes them
-- @inline {digests} {verdict}
SELECT verdict, count(*) AS digests
FROM trace_digests
WHERE :project IS NULL OR project = :project
GROUP BY verdict
ORDER BY digests DESC, verdict;

-- @section digests Digests that do not hold
-- @needs SELECT 1 FROM trace_digests -- no trace has a digest to check -- `obs seal` writes them
SELECT path, line, towards, verdict
FROM trace_digests
WHERE verdict IN ('mismatch', 'target_broken', 'ambiguous') AND (:project IS NULL OR project = :project)
ORDER BY path, line;

-- @section checksums Patterns whose checksum does not match
-- @needs SELECT 1 FROM patterns WHERE intact IS NOT NULL -- no pattern has a checksum to check -- `obs record` writes them
SELECT ref, category, time
FROM patterns
WHERE intact = 0 AND (:project IS NULL OR project = :project)
ORDER BY path, line, ref;

-- @section doubled Ids that one store uses more than once
SELECT store, min(id) AS id, count(*) AS records, group_concat(ref, ', ' ORDER BY ref) AS refs
FROM observations
WHERE number IS NOT NULL AND (:project IS NULL OR project = :project)
GROUP BY number, store
HAVING records > 1
ORDER BY store, number;

-- @section problems Problems in the files
SELECT severity, code, count(*) AS problems, count(DISTINCT path) AS files
FROM problems
WHERE :project IS NULL OR project = :project
GROUP BY severity, code
ORDER BY severity, problems DESC, code;
