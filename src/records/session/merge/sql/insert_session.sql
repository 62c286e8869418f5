INSERT INTO _sessions (
  id, session_id, short_id, path, project, started_at, ended_at, duration_minutes, active_minutes,
  source, reason, tier, squashed_from,
  user_messages, assistant_messages, tool_calls, files_read, files_written, commands_run,
  agent, title, first_prompt, cwd, top, branch, model, errors,
  input_tokens, cached_tokens, cache_write_tokens, output_tokens, cost_usd, unpriced_requests, lacks_tokens, automated
) VALUES (
  ?, ?, ?, ?, ?, ?, ?, ?, ?,
  ?, ?, ?, ?,
  ?, ?, ?, ?, ?, ?,
  ?, ?, ?, ?, ?, ?, ?, ?,
  ?, ?, ?, ?, ?, ?, ?, ?
);
