-- A trace's digests towards other files, with their verdicts so far.
SELECT line, method, towards, declared, legacy, target_key, verdict FROM _trace_digests
WHERE file = ? AND target_key IS NOT NULL
