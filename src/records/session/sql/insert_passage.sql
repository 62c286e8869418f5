INSERT INTO _passages (file, line, session_id, time, key, scope,
  id, kind, role, position, agent_id, call_id, is_error, failure, revision, tool, mcp_server, cwd, shell, seconds,
  signature, signs, ref, remark)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
