-- Tiinex traces and schemas. `traces` and `findings` have one table in FROM, so that SQLite can
-- flatten them into any join, and they fetch long text only for the rows that are asked for it.

CREATE TABLE _traces (
  file INTEGER PRIMARY KEY,
  id INTEGER NOT NULL,        -- Of its article, which holds the body.
  path TEXT NOT NULL,
  project TEXT,
  address TEXT,               -- `repository::path`, as other repositories link to it.
  schema TEXT,
  is_schema INTEGER NOT NULL,
  is_finding INTEGER NOT NULL, -- Derived, since a schema file can make its schema an heir.
  title TEXT,
  status TEXT,
  created_at TEXT,
  lineage TEXT,
  parent_raw TEXT,
  parent_key TEXT,            -- The path or address that `parent_raw` means.
  parent_line INTEGER,
  parent_absence TEXT,        -- The severity of not finding the parent. NULL if that is no problem.
  parent_path TEXT,           -- Derived.
  v1 TEXT NOT NULL,           -- What digests towards it are compared with: its v1 digest,
  seal TEXT,                  -- its v2 digest if its seal verifies,
  sealed INTEGER NOT NULL     -- and whether it claims a seal.
);
-- Following a link, and joining on `path` or `ref`.
CREATE INDEX _traces_path ON _traces (path);
-- Following a link into another repository.
CREATE INDEX _traces_address ON _traces (address, path);
-- Finding who links to a file that came, changed or went.
CREATE INDEX _traces_parent_key ON _traces (parent_key) WHERE parent_key IS NOT NULL;
-- Listing a trace's children.
CREATE INDEX _traces_parent_path ON _traces (parent_path) WHERE parent_path IS NOT NULL;
-- Finding the users of a changed schema.
CREATE INDEX _traces_schema ON _traces (schema);
-- The findings of a period.
CREATE INDEX _traces_findings ON _traces (created_at) WHERE is_finding;

-- A trace's longer values, apart so that scanning traces skips them.
CREATE TABLE _trace_details (
  file INTEGER PRIMARY KEY,
  summary TEXT,
  authors TEXT,
  finding_type TEXT,          -- These four are read whatever the schema is.
  finding TEXT,
  triage TEXT,
  next_step TEXT,
  fields TEXT NOT NULL
);

CREATE TABLE _trace_schemas (
  file INTEGER PRIMARY KEY,
  parent_schema TEXT,
  contract TEXT               -- JSON. NULL if the file has none.
);

CREATE TABLE _trace_sections (
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  section TEXT,
  start INTEGER,              -- Its bytes in the trace's body, counted from 1,
  length INTEGER,
  body TEXT,                  -- or its text, where there are too many to cut the body for each.
  PRIMARY KEY (file, line)
) WITHOUT ROWID;

CREATE TABLE _trace_fields (
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  section TEXT,
  name TEXT NOT NULL,
  value TEXT,
  PRIMARY KEY (file, line)
) WITHOUT ROWID;

CREATE TABLE _trace_digests (
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  method TEXT,
  towards TEXT,
  declared TEXT,
  verdict TEXT NOT NULL,      -- Derived where there is a `target_key`.
  target_key TEXT,            -- The path or address of the file that the verdict depends on.
  legacy INTEGER NOT NULL,    -- It is the legacy digest of its own file.
  PRIMARY KEY (file, line)
) WITHOUT ROWID;
-- Finding the verdicts that a changed file affects.
CREATE INDEX _trace_digests_target ON _trace_digests (target_key) WHERE target_key IS NOT NULL;

-- Tiinex artifacts, schema files included.
CREATE VIEW traces AS SELECT
  t.path AS ref, -- The same as `path`.
  t.path, -- The file.
  t.project, -- The file's project.
  t.schema, -- The id in `Current Schema`. NULL without an envelope.
  t.is_schema, -- 1 for a `.schema.md` file, which defines its schema and need not obey it.
  t.title, -- The first `# ` heading of the body.
  (SELECT summary FROM _trace_details WHERE file = t.file) AS summary, -- The envelope's `Summary`.
  t.status, -- The envelope's `Status`, as written.
  (SELECT authors FROM _trace_details WHERE file = t.file) AS authors, -- The envelope's `Authors`, as written.
  t.created_at, -- Its own `Created At`.
  t.lineage, -- The label at the start of the file's name, such as `001-2`.
  t.parent_path, -- The parent's `path`. NULL if there is none, or it is not an indexed trace.
  t.parent_raw, -- The target of `Trace`, as written.
  (SELECT fields FROM _trace_details WHERE file = t.file) AS fields, -- JSON: the whole envelope, with keys such as `Current -> Why`.
  (SELECT body FROM _article_texts WHERE id = t.id) AS body -- The text between envelope and footer.
FROM _traces t;

-- Traces of the finding schema and of the schemas that inherit from it.
CREATE VIEW findings AS SELECT
  t.path AS ref, -- The same as `path`.
  t.path, -- The file.
  t.project, -- The file's project.
  t.schema, -- The id in `Current Schema`.
  t.title, -- The first `# ` heading of the body.
  t.status, -- The envelope's `Status`, as written.
  t.created_at, -- Its own `Created At`.
  (SELECT finding_type FROM _trace_details WHERE file = t.file) AS finding_type, -- The `Finding Type` field, such as `lead finding`.
  (SELECT finding FROM _trace_details WHERE file = t.file) AS finding, -- The `Finding` field, else the text of that section.
  (SELECT triage FROM _trace_details WHERE file = t.file) AS triage, -- The `Triage` or `Candidate Role` field, else the text of the `Triage` section.
  (SELECT next_step FROM _trace_details WHERE file = t.file) AS next_step, -- The `Next Step` field, else the text of that section.
  t.parent_path -- The parent's `path`, if it is an indexed trace.
FROM _traces t WHERE t.is_finding;

-- The `## ` sections of each trace.
CREATE VIEW trace_sections AS SELECT
  t.path AS ref, -- The trace's `ref`.
  t.path, -- The file.
  t.project, -- The file's project.
  s.line, -- The line of the heading.
  s.section, -- The heading's text.
  coalesce(s.body, (SELECT CAST(substr(CAST(body AS BLOB), s.start, s.length) AS TEXT) FROM _article_texts WHERE id = t.id AND s.length)) AS body -- What stands under it, deeper headings included.
FROM _trace_sections s JOIN _traces t USING (file);

-- The `- Name: value` items in the body of each trace.
CREATE VIEW trace_fields AS SELECT
  t.path AS ref, -- The trace's `ref`.
  t.path, -- The file.
  t.project, -- The file's project.
  f.line, -- The line of the item.
  f.section, -- The `## ` section that it is in. NULL above the first.
  f.name, -- What stands before the colon.
  f.value -- What follows it, with the lines that are indented under it.
FROM _trace_fields f JOIN _traces t USING (file);

-- The entries of each trace's footer, and whether they hold.
CREATE VIEW trace_digests AS SELECT
  t.path AS ref, -- The trace's `ref`.
  t.path, -- The file.
  t.project, -- The file's project.
  d.line, -- The line of the value.
  d.method, -- Such as `sha256-base64url-c14n-v2`.
  d.towards, -- `self`, or the link's target as written.
  d.declared, -- The value, as written.
  d.verdict -- `verified`, `mismatch`, `legacy`, `unsealed`, `target_unsealed`, `target_broken`, `unavailable`, `unsupported` or `ambiguous`.
FROM _trace_digests d JOIN _traces t USING (file);
