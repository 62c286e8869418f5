-- The columns of an observation that reports filter and sort by.
INSERT INTO _observations (id, file, status, date, closed_on, closed_on_source, resolved, archived, dialect,
  number, label, type, line, store, project, area, ref, path, title)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
