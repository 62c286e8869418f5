-- The requests that count in the session ?1, in the file ?2 from the line ?3 on. One without a time takes the
-- prices of the list's own date.
SELECT line, unixepoch(time), model, auxiliary, input, cached, cache_write, output, cost, cost_source,
  id, coalesce(unixepoch(time), (SELECT unixepoch(date) FROM price_list)), hour_cache_write, web_searches,
  is_sum, tier = 'fast', us_only, recorded_cost, lower_bound, agent_id
FROM _requests
WHERE session_id = ?1 AND file = ?2 AND line >= ?3 AND NOT copy
ORDER BY line;
