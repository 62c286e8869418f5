-- A session's requests that have not been priced. One without a time takes the prices of the list's own date.
SELECT id, model, coalesce(unixepoch(time), (SELECT unixepoch(date) FROM price_list)) AS second,
  input, coalesce(cached, 0) AS cached, coalesce(cache_write, 0) AS cache_write, hour_cache_write, output, web_searches,
  is_sum, fast, us_only, recorded_cost
FROM _requests
WHERE session_id = ? AND cost_source IS NULL AND output IS NOT NULL AND NOT copy;
