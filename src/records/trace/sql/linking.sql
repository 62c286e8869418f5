-- Every trace that has a parent, or a digest towards another file.
SELECT file FROM _traces WHERE parent_raw IS NOT NULL
UNION SELECT file FROM _trace_digests WHERE target_key IS NOT NULL
