-- The traces whose parent or digest leads to the path or address ?1.
SELECT file FROM _traces WHERE parent_key = ?1
UNION ALL SELECT file FROM _trace_digests WHERE target_key = ?1
