-- Whether the records can be trusted: digests, checksums, doubled ids and problems.
-- @title Integrity

-- @section verdicts Digests
-- @inline {digests} {verdict}
SELECT verdict, count(*) AS digests
FROM trace_digests
GROUP BY verdict
ORDER BY digests DESC, verdict;

-- @section digests Digests that do not hold
SELECT path, line, towards, verdict
FROM trace_digests
WHERE verdict IN ('mismatch', 'target_broken', 'ambiguous')
ORDER BY path, line;

-- @section checksums Patterns whose checksum does not match
SELECT ref, category, time
FROM _patterns p -- An index holds just these rows, which `patterns.checksum` cannot use.
WHERE intact = 0
ORDER BY (SELECT path FROM _files WHERE id = p.file), line, ref;

-- @section doubled Ids that one store uses more than once
SELECT store, min(id) AS id, count(*) AS records, group_concat(ref, ', ' ORDER BY ref) AS refs
FROM observations
WHERE number IS NOT NULL
GROUP BY number, store
HAVING records > 1
ORDER BY store, number;

-- @section problems Problems, which obs check lists
SELECT severity, code, count(*) AS problems, count(DISTINCT path) AS files
FROM problems
GROUP BY severity, code
ORDER BY severity, problems DESC, code;
