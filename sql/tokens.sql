-- Tokens spent for each day and model: input that was not cached, read from the cache and written to it, and output.
--
-- Each reply counts on the day that it was written, in your time zone, whenever its session started.
-- @title Tokens
-- @needs transcripts
-- @needs SELECT 1 FROM session_usage -- no transcript records its tokens -- `obs source list` shows which are read
-- @hide sessions, replies, lower_bound
-- @label input_tokens input
-- @label cached_tokens cache_read
-- @label cache_write_tokens cache_write
-- @label output_tokens output
-- @include period, sessions
SELECT date(time, 'localtime') AS day, model, count(DISTINCT session_id) AS sessions, sum(requests) AS replies,
  sum(input_tokens) AS input_tokens, sum(cached_tokens) AS cached_tokens,
  sum(cache_write_tokens) AS cache_write_tokens, sum(output_tokens) AS output_tokens, max(lower_bound) AS lower_bound
FROM period_usage
GROUP BY day, model
ORDER BY day DESC, model;
