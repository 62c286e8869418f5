-- Tokens spent for each day and model: input that was not cached, read from the cache and written to it, and output.
--
-- Each reply counts on the day that it was written, in your time zone, whenever its session started.
-- @title Tokens
-- @needs transcripts
-- @needs SELECT 1 FROM session_usage -- no transcript records its tokens; `obs source list` shows which are read
-- @hide sessions, replies
-- @label input_tokens input
-- @label cached_tokens cache_read
-- @label cache_write_tokens cache_write
-- @label output_tokens output
SELECT date(time, 'localtime') AS day, model, count(DISTINCT session_id) AS sessions, sum(requests) AS replies,
  sum(input_tokens) AS input_tokens, sum(cached_tokens) AS cached_tokens,
  sum(cache_write_tokens) AS cache_write_tokens, sum(output_tokens) AS output_tokens
FROM session_usage
WHERE (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time)
  AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
GROUP BY day, model
ORDER BY day DESC, model;
