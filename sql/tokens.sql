-- Tokens spent for each day and model, with input, cached input and output apart.
--
-- Each reply counts on the day that it was written, in your time zone, whenever its session started.
-- @title Tokens
-- @needs transcripts
-- @needs SELECT 1 FROM token_usage -- no transcript records its tokens; `obs source list` shows which are read
-- @hide sessions, replies, cache_write_tokens
SELECT date(time, 'localtime') AS day, model, count(DISTINCT session_id) AS sessions, count(*) AS replies,
  sum(input_tokens) AS input_tokens, sum(cached_tokens) AS cached_tokens,
  sum(cache_write_tokens) AS cache_write_tokens, sum(output_tokens) AS output_tokens
FROM token_usage
WHERE (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time)
GROUP BY day, model
ORDER BY day DESC, model;
