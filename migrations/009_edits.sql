-- What sessions read and changed in files.

-- The diff of one file, by a call's input or by its result.
CREATE TABLE _changes (
  id INTEGER PRIMARY KEY,
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  call_id TEXT,
  target TEXT,                -- The file as the call names it. NULL for the diff that a result reports.
  added INTEGER NOT NULL,
  removed INTEGER NOT NULL,
  lines BLOB NOT NULL         -- For each added line, eight bytes of a hash of its trimmed text.
);
-- Forgetting a file, or its unfinished last line.
CREATE INDEX _changes_file ON _changes (file, line);

-- Derived with the session: the reads and writes of the calls that did not fail.
CREATE TABLE _file_uses (
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  fact INTEGER NOT NULL,
  turn INTEGER,
  file TEXT NOT NULL,
  is_edit INTEGER NOT NULL,   -- It is a write that is known to have been made.
  change INTEGER,
  PRIMARY KEY (session, number)
) WITHOUT ROWID;

CREATE VIEW _edits AS SELECT * FROM _file_uses WHERE is_edit;

-- Each read and write that `session_files` counts: those of the calls that did not fail.
CREATE VIEW file_uses AS SELECT
  s.session_id, -- The session; for a sub-agent, the one that started it.
  f.time, -- When the call was made.
  u.file, -- The path, as in `edits`.
  f.kind, -- `read` or `write`.
  f.call_id, -- The call in `tool_calls`.
  u.turn, -- The turn, as in `turns.number`; 0 before the first.
  s.agent, -- The session's agent.
  (SELECT path FROM _files WHERE id = f.file) || ':' || f.line AS ref, -- The call's line.
  (SELECT path FROM _files WHERE id = f.file) AS path, -- The transcript.
  f.line, -- The line in that file.
  s.project -- The session's project.
FROM _file_uses u JOIN _sessions s ON s.id = u.session JOIN _facts f ON f.id = u.fact;

-- One row for each file that a call really changed.
CREATE VIEW edits AS SELECT
  s.session_id, -- The session; for a sub-agent, the one that started it.
  f.time, -- When the call was made.
  e.file, -- The path from the top of the session's clone or worktree, else from its `cwd`, with `/`.
  c.added, -- The lines that it added; NULL where the transcript does not tell.
  c.removed, -- The lines that it removed.
  f.call_id, -- The call in `tool_calls`.
  (SELECT path FROM _files WHERE id = f.file) || ':' || f.line AS ref, -- The call's line.
  (SELECT path FROM _files WHERE id = f.file) AS path, -- The transcript.
  f.line, -- The line in that file.
  s.project, -- The session's project.
  e.turn, -- The turn, as in `turns.number`; 0 before the first.
  s.agent -- The session's agent.
FROM _edits e JOIN _sessions s ON s.id = e.session JOIN _facts f ON f.id = e.fact LEFT JOIN _changes c ON c.id = e.change;
