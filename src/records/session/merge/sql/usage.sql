-- What a session's requests add up to. total() cannot overflow, and a sum of nothing but NULL stays NULL.
SELECT
  count(*) FILTER (WHERE NOT auxiliary),
  iif(count(input), CAST(total(input) AS INTEGER), NULL),
  iif(count(cached), CAST(total(cached) AS INTEGER), NULL),
  iif(count(cache_write), CAST(total(cache_write) AS INTEGER), NULL),
  iif(count(output), CAST(total(output) AS INTEGER), NULL),
  round(sum(cost), 9),
  iif(count(output), count(output) - count(cost), NULL)
FROM _requests
WHERE session_id = ? AND NOT copy;
