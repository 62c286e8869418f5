INSERT INTO _requests (file, line, session_id, time, key, scope,
  model, input, cached, cache_write, output, hour_cache_write, web_searches, tier, us_only, is_sum, recorded_cost,
  auxiliary, prompt, nth, lower_bound, agent_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
