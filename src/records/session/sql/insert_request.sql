INSERT INTO _requests (file, line, session_id, time, key, scope,
  model, input, cached, cache_write, output, hour_cache_write, web_searches, fast, us_only, is_sum, recorded_cost,
  auxiliary, prompt, nth) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
