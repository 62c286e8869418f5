-- What a trace says by itself. `parent_path` is set once its links are followed.
INSERT INTO _traces (
  file, id, path, project, address, schema, is_schema, is_finding, title, status, created_at, lineage,
  parent_raw, parent_key, parent_line, parent_absence, parent_path, v1, seal, sealed
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?);
