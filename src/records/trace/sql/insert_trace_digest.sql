INSERT INTO _trace_digests (
  file, line, method, towards, declared, verdict, target_key, legacy
) VALUES (?, ?, ?, ?, ?, ?, ?, ?);
