-- Tool errors that recur, grouped after masking paths, numbers and hashes.
--
-- Calls that you refused, or that were cancelled, are no errors. A test that failed behind a pipe is one.
-- `ref` is the latest of each group: `obs show` prints what was tried next.
-- @title Recurring errors
-- @needs transcripts
-- @param min_times = 2 -- 1 lists those that happened once too.
-- @param limit = 50 -- -1 lists them all.
-- @max-rows :limit
-- @list {times} time(s) | {error} | in {sessions} session(s) | {short_ref}
-- @include period, sessions, failures
WITH failures AS (
  SELECT signature, tool, session_id, time,
    first_value(ref) OVER (PARTITION BY signature ORDER BY time DESC, ref DESC) AS latest
  FROM period_failures
)
SELECT signature AS error, count(*) AS times, count(DISTINCT session_id) AS sessions,
  group_concat(DISTINCT tool ORDER BY tool) AS tools, min(time) AS first_seen, max(time) AS last_seen, latest AS ref,
  short_ref(latest) AS short_ref
FROM failures
GROUP BY signature
HAVING times >= CAST(:min_times AS INTEGER)
ORDER BY times DESC, sessions DESC, signature;
