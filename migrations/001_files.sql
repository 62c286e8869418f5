-- Files, their problems, and the search index: what every kind of record shares.
--
-- In all migrations, names that start with `_` are private. A public table or view has its meaning
-- in the comment above it, and each column's at the end of that column's one line; `obs schema`
-- prints both. A build from nothing puts off each CREATE INDEX until the rows are in. That last step
-- runs on one core, so an index that is small, or whose entries come nearly in order, is marked `eager` and
-- filled on the way.

CREATE TABLE _state (
  workspace TEXT NOT NULL,
  build TEXT NOT NULL,        -- The program and schema that wrote the cache.
  fingerprint INTEGER,        -- The sum of all stamps. NULL while a file has to be read again.
  next_document INTEGER NOT NULL,
  documents INTEGER NOT NULL, -- How many are in the search index.
  erasures INTEGER NOT NULL,  -- A hash of what has to leave no trace. When it changes, the cache is rebuilt.
  scan_began INTEGER NOT NULL DEFAULT 0, -- When the scan behind the last update began,
  scan_places INTEGER NOT NULL DEFAULT 0 -- and a hash of where it looked.
);

-- The units that the cache mirrors: files, and the parts of a container, whose path is `FILE#KEY`.
CREATE TABLE _files (
  id INTEGER PRIMARY KEY,
  stamp INTEGER,              -- NULL when the file could change without its stamp changing.
  path TEXT NOT NULL,
  sort_path TEXT,             -- What breaks ties between units, where that must not depend on where they lie.
  kind TEXT,
  listed INTEGER NOT NULL,    -- It holds records.
  project TEXT,
  size INTEGER NOT NULL,
  modified INTEGER NOT NULL,
  hash INTEGER,               -- Of the file's place and of the bytes consumed.
  cursor TEXT                 -- Where reading stopped, for a unit that can grow. Only its reader understands it.
);
-- Finding a changed file, and filtering any view by path.
CREATE UNIQUE INDEX _files_path ON _files (path);
-- Comparing the stamps with a listing, without reading the cursors.
CREATE INDEX _files_stamp ON _files (stamp);
-- The counts of `obs index` and `obs status`.
CREATE INDEX _files_kind ON _files (kind, size) WHERE listed;

CREATE TABLE _problems (
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  severity TEXT NOT NULL,
  code TEXT NOT NULL,
  message TEXT NOT NULL,
  hint TEXT,
  rule TEXT                   -- The rule across files that found it, `unread`, or NULL if a parser did.
);
-- Forgetting a file.
CREATE INDEX _problems_file ON _problems (file, line);
-- Running a rule again.
CREATE INDEX _problems_rule ON _problems (rule, file) WHERE rule IS NOT NULL;

-- A markdown record as search filters it. Text lies apart, so that scanning records skips it.
CREATE TABLE _articles (
  id INTEGER PRIMARY KEY,
  file INTEGER NOT NULL,
  ref TEXT NOT NULL,
  line INTEGER NOT NULL,
  title TEXT,
  time TEXT,
  status TEXT
);
-- Forgetting a file.
CREATE INDEX _articles_file ON _articles (file);

CREATE TABLE _article_texts (
  id INTEGER PRIMARY KEY,
  names TEXT,
  head TEXT,
  body_line INTEGER NOT NULL,
  body TEXT
);

-- Each observation's term counts, for similar().
CREATE TABLE _article_terms (
  id INTEGER PRIMARY KEY,
  terms BLOB NOT NULL
);

-- The class and length of searchable records, four bytes each, for a block of ids.
CREATE TABLE _shapes (
  block INTEGER PRIMARY KEY,
  shapes BLOB NOT NULL
);

-- How much of each class the search index holds, for average lengths.
CREATE TABLE _class_totals (
  class INTEGER PRIMARY KEY,
  documents INTEGER NOT NULL,
  words INTEGER NOT NULL
);

-- Each indexed word that is not its own stem. One that has left the index stays here, and finds nothing.
CREATE TABLE _stems (
  stem TEXT NOT NULL,
  word TEXT NOT NULL,
  PRIMARY KEY (stem, word)
) WITHOUT ROWID;

-- Text arrives analysed, so the stock `ascii` tokenizer only splits at spaces, and other programs
-- can open the table. It keeps no text (content) and no lengths (columnsize): those are in `_shapes`.
-- `contentless_delete` would make SQLite 3.40 refuse the whole file.
CREATE VIRTUAL TABLE _search USING fts5 (
  body, body_bigrams, title, title_bigrams,
  content = '', columnsize = 0, tokenize = "ascii tokenchars '-_./:@''+#='"
);

-- Every file that holds records.
CREATE VIEW files AS SELECT
  path, -- Relative to the workspace, with `/`, or absolute outside it.
  kind, -- `observation`, `pattern`, `skill`, `trace` or `transcript`.
  size, -- In bytes.
  datetime(modified, 'unixepoch') AS modified_at, -- When it was last modified.
  project, -- The name of the repository that holds it, else of the workspace.
  path AS ref -- The same as `path`.
FROM _files WHERE listed;

-- What is wrong with the files. `obs check` prints these.
CREATE VIEW problems AS SELECT
  f.path, -- The file.
  p.line, -- The line; 1 for a problem with the whole file.
  p.severity, -- `error` or `warning`.
  p.code, -- A stable name for the kind of problem.
  p.message, -- What is wrong.
  p.hint, -- The obvious fix, where there is one.
  f.project, -- The file's project.
  f.path || ':' || p.line AS ref -- `path:line`.
FROM _problems p JOIN _files f ON f.id = p.file;
