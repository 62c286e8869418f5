-- An entry of a footer. One with a `target_key` is judged again whenever that file changes.
INSERT INTO _trace_digests (
  file, line, method, towards, declared, verdict, target_key, legacy
) VALUES (?, ?, ?, ?, ?, ?, ?, ?);
