-- Adds up a session's requests by quarter of an hour, since midnight is the start of one in every time zone.
-- total() cannot overflow, and rounding keeps the order of the rows out of the sum.
INSERT INTO _session_usage (
  session_id, time, model, cost_source, requests, input, cached, cache_write, output, cost
)
SELECT ?1, datetime(unixepoch(time) / 900 * 900, 'unixepoch') AS quarter, model, nullif(cost_source, 'none'), count(*),
  iif(count(input), CAST(total(input) AS INTEGER), NULL),
  iif(count(cached), CAST(total(cached) AS INTEGER), NULL),
  iif(count(cache_write), CAST(total(cache_write) AS INTEGER), NULL),
  CAST(total(output) AS INTEGER),
  round(sum(cost), 9)
FROM _requests
WHERE session_id = ?1 AND output IS NOT NULL AND NOT copy
GROUP BY unixepoch(time) / 900, model, cost_source;
