-- The requests that count in the session ?1, in the file ?2 from the line ?3 on. One without a time takes the
-- prices of the list's own date. An agent writes a cost of 0 where it knows no price. The last column says whether
-- a later sum brings the input of a request that has only its output.
SELECT line, unixepoch(time), model, auxiliary, input, cached, cache_write, output, cost, cost_source,
  id, coalesce(unixepoch(time), (SELECT unixepoch(date) FROM price_list)), hour_cache_write, web_searches,
  is_sum, tier, us_only, iif(recorded_cost > 0, recorded_cost, NULL), lower_bound, agent_id,
  CASE WHEN input IS NULL AND output IS NOT NULL AND recorded_cost IS NULL THEN EXISTS (
    SELECT 1 FROM _requests t INDEXED BY _requests_unsettled
    WHERE t.session_id = ?1 AND t.file = ?2 AND t.line > r.line AND t.is_sum) ELSE FALSE END
FROM _requests r
WHERE session_id = ?1 AND file = ?2 AND line >= ?3 AND NOT copy
ORDER BY line;
