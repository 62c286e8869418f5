-- Observations, and the stores that hold them.

-- What reports scan. `id` is the article's; the observation's own id is `label`.
CREATE TABLE _observations (
  id INTEGER PRIMARY KEY,
  file INTEGER NOT NULL,
  status TEXT NOT NULL,
  date TEXT,
  closed_on TEXT,
  closed_on_source TEXT,
  resolved TEXT,
  archived INTEGER NOT NULL,
  dialect TEXT NOT NULL,
  number INTEGER,
  label TEXT,
  type TEXT,
  line INTEGER NOT NULL,
  store TEXT,
  project TEXT,
  area TEXT,
  copy_of TEXT,
  ref TEXT NOT NULL,
  path TEXT NOT NULL,
  title TEXT
);
-- Forgetting a file.
CREATE INDEX _observations_file ON _observations (file);
-- Joins with targets, proposals and search.
CREATE INDEX _observations_ref ON _observations (ref);
-- A lookup by `id`.
CREATE INDEX _observations_label ON _observations (label);
-- A lookup by `number`, and finding doubled ids.
CREATE INDEX _observations_number ON _observations (number, store);
-- The queue, oldest first.
CREATE INDEX _observations_status ON _observations (status, date);
-- What opened in a period.
CREATE INDEX _observations_date ON _observations (date);
-- What closed in a period.
CREATE INDEX _observations_closed_on ON _observations (closed_on) WHERE closed_on IS NOT NULL;

-- Longer text, apart so that scans skip it. The three labelled parts are byte ranges of the body.
CREATE TABLE _observation_details (
  id INTEGER PRIMARY KEY,
  status_raw TEXT,
  resolution TEXT,
  parked_until TEXT,
  reference TEXT,
  rule TEXT,
  siblings_checked TEXT,
  session_context TEXT,
  issue_start INTEGER,
  issue_length INTEGER,
  improvement_start INTEGER,
  improvement_length INTEGER,
  principle_start INTEGER,
  principle_length INTEGER,
  fields TEXT
);

CREATE TABLE _observation_targets (
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  ref TEXT NOT NULL,
  target TEXT,
  kind TEXT NOT NULL,
  skill_key TEXT
);
-- Forgetting a file.
CREATE INDEX _observation_targets_file ON _observation_targets (file);
-- An observation's targets.
CREATE INDEX _observation_targets_ref ON _observation_targets (ref);
-- The observations on one target.
CREATE INDEX _observation_targets_target ON _observation_targets (target);
-- Joins with skills and sessions.
CREATE INDEX _observation_targets_skill_key ON _observation_targets (skill_key) WHERE skill_key IS NOT NULL;

CREATE TABLE _observation_proposals (
  file INTEGER NOT NULL,
  ref TEXT NOT NULL,
  skill TEXT,
  skill_key TEXT
);
-- Forgetting a file.
CREATE INDEX _observation_proposals_file ON _observation_proposals (file);
-- An observation's proposals.
CREATE INDEX _observation_proposals_ref ON _observation_proposals (ref);

-- Each numbered file, record or not: what it says of itself, and what was assumed of its neighbours
-- when it was read. `flags` is a set of bits; its lowest says that the file is a record.
CREATE TABLE _notes (
  file INTEGER PRIMARY KEY,
  store TEXT,
  flags INTEGER NOT NULL,
  project TEXT
);

-- `_notes` counted, so that no sync has to scan a store to learn its dialect. A store's files can
-- lie in several projects, as when its archive is a repository of its own.
CREATE TABLE _note_counts (
  store TEXT,
  flags INTEGER NOT NULL,
  project TEXT,
  notes INTEGER NOT NULL,
  UNIQUE (store, flags, project)
);

-- A store's logs and side files, with the one value that a side file holds.
CREATE TABLE _store_files (
  file INTEGER PRIMARY KEY,
  store TEXT,
  project TEXT,
  role TEXT NOT NULL,
  value TEXT
);

CREATE TABLE _skill_families (
  file INTEGER NOT NULL,
  store TEXT,
  family TEXT,
  member TEXT,
  skill_key TEXT
);

-- The folders whose observations share one sequence of ids.
CREATE VIEW stores AS SELECT
  store, -- The folder's path.
  max(CASE role WHEN 'last-review' THEN value END) AS last_review, -- From `last-review-date.txt`; NULL if never.
  max(role = 'review-started' AND value IS NOT NULL) AS review_unfinished, -- A review started and did not complete.
  max(CASE role WHEN 'moved' THEN value END) AS moved_to, -- Where `MOVED.md` says that the store went.
  max(CASE role WHEN 'id-floor' THEN CAST(value AS INTEGER) END) AS id_floor, -- The highest id that `.id-floor` records.
  min(project) AS project, -- The repository that holds the store, else the workspace.
  store AS path, -- The same as `store`.
  store AS ref -- The same as `store`.
FROM (
  SELECT store, project, role, value FROM _store_files
  UNION ALL
  SELECT store, project, 'notes', NULL FROM _note_counts WHERE notes > 0 AND flags & 1
) GROUP BY store HAVING max(role <> 'families');

-- Notes of friction with a skill or an instruction: one-file records, and the entries of `log.md`.
CREATE VIEW observations AS SELECT
  o.ref, -- The path, or `path:line` for an entry of a log.
  o.path, -- The file.
  o.line, -- The line at which the record starts.
  o.project, -- The repository that holds it, else the workspace.
  o.store, -- The store; see `stores`.
  o.dialect, -- `schema`, `observer` or `log`.
  o.label AS id, -- The number as text, padded to four digits. Ids are not unique.
  o.number, -- The id as an integer.
  o.title, -- The title, else the first heading, else the slug of the file's name.
  o.status, -- `open`, `parked`, `actioned`, `declined` or `superseded`. A missing or unknown status is `open`.
  (SELECT status_raw FROM _observation_details d WHERE d.id = o.id) AS status_raw, -- The status as written.
  o.area, -- A rough grouping, in the writer's own words.
  o.type, -- Usually `open-source` or `internal`; internal entries may hold private details.
  o.date, -- The day on which it was written.
  o.resolved, -- The day on which it was resolved, only where the record states it.
  o.closed_on, -- The best date known for its closing. NULL while it is open or parked.
  o.closed_on_source, -- `resolved`, `status` (a date in a remark on a log's status) or `archive` (the archive's name).
  (SELECT resolution FROM _observation_details d WHERE d.id = o.id) AS resolution, -- What was done, or why not.
  (SELECT parked_until FROM _observation_details d WHERE d.id = o.id) AS parked_until, -- The event that it waits for.
  (SELECT reference FROM _observation_details d WHERE d.id = o.id) AS reference, -- The change, or evidence of the problem.
  (SELECT rule FROM _observation_details d WHERE d.id = o.id) AS rule, -- The rule that answers it: `rule:NAME` in `reference`.
  (SELECT siblings_checked FROM _observation_details d WHERE d.id = o.id) AS siblings_checked, -- What was found in related skills and mirrored copies.
  (SELECT session_context FROM _observation_details d WHERE d.id = o.id) AS session_context, -- What the session was doing.
  (SELECT CAST(substr(CAST(body AS BLOB), issue_start, issue_length) AS TEXT) FROM _observation_details d JOIN _article_texts USING (id) WHERE d.id = o.id) AS issue, -- The body's `Issue` part.
  (SELECT CAST(substr(CAST(body AS BLOB), improvement_start, improvement_length) AS TEXT) FROM _observation_details d JOIN _article_texts USING (id) WHERE d.id = o.id) AS improvement, -- The body's `Suggested improvement` part.
  (SELECT CAST(substr(CAST(body AS BLOB), principle_start, principle_length) AS TEXT) FROM _observation_details d JOIN _article_texts USING (id) WHERE d.id = o.id) AS principle, -- The body's `Principle` part.
  o.archived, -- It lies in an `archive/` folder.
  (SELECT fields FROM _observation_details d WHERE d.id = o.id) AS fields, -- Every field, known or not, as a JSON object.
  (SELECT body FROM _article_texts t WHERE t.id = o.id) AS body, -- The text below the fields.
  o.copy_of -- Where a store holds one entry twice, as in two archives, the ref of the row that reports count. NULL in that row.
FROM _observations o;

-- The files and skills that each observation is about.
CREATE VIEW observation_targets AS SELECT
  t.ref, -- The observation.
  t.target, -- The path or the skill's name, as written.
  t.kind, -- `path` or `skill`.
  t.skill_key, -- The skill's name in normal form, also for a path inside a skill's folder.
  (SELECT path FROM _files f WHERE f.id = t.file) AS path, -- The observation's file.
  (SELECT project FROM _files f WHERE f.id = t.file) AS project -- The observation's project.
FROM _observation_targets t;

-- Skills that do not exist yet, and the observations that propose them.
CREATE VIEW observation_proposals AS SELECT
  p.ref, -- The observation.
  p.skill, -- The proposed name, as written.
  p.skill_key, -- That name in normal form.
  (SELECT path FROM _files f WHERE f.id = p.file) AS path, -- The observation's file.
  (SELECT project FROM _files f WHERE f.id = p.file) AS project -- The observation's project.
FROM _observation_proposals p;

-- Groups of related skills, from each store's `skill-families.md`.
CREATE VIEW skill_families AS SELECT
  store, -- The store that declares the family.
  family, -- The family's name.
  member, -- One of its skills, as written.
  skill_key -- That skill's name in normal form.
FROM _skill_families;
