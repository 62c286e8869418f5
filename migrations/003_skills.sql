-- Skills and their triggers.

-- `id` is the article's.
CREATE TABLE _skills (
  id INTEGER PRIMARY KEY,
  file INTEGER NOT NULL,
  path TEXT NOT NULL,
  project TEXT,
  name TEXT,
  skill_key TEXT,
  enabled INTEGER NOT NULL,
  installed INTEGER NOT NULL,
  user_invocable INTEGER NOT NULL,
  model TEXT,
  application_count INTEGER,
  threshold REAL,
  feedback_score REAL,
  corrections INTEGER,
  last_refined TEXT,
  hash TEXT NOT NULL
);
-- Forgetting a file.
CREATE INDEX _skills_file ON _skills (file);
-- Joins with triggers and search.
CREATE INDEX _skills_path ON _skills (path);
-- Joins with observations and sessions, and finding a skill's copies.
CREATE INDEX _skills_skill_key ON _skills (skill_key);

-- Longer text, apart so that scans skip it.
CREATE TABLE _skill_details (
  id INTEGER PRIMARY KEY,
  allowed_tools TEXT,
  description TEXT,
  fields TEXT
);

CREATE TABLE _skill_triggers (
  file INTEGER NOT NULL,
  kind TEXT NOT NULL,
  value TEXT
);
-- Forgetting a file, and a skill's triggers.
CREATE INDEX _skill_triggers_file ON _skill_triggers (file);

-- Every `SKILL.md`. Copies of one skill have a row each, and the same `skill_key`.
CREATE VIEW skills AS SELECT
  s.path, -- The file.
  s.name, -- The header's `name`, else the folder's.
  s.skill_key, -- The folder's name, by which agents call the skill, in normal form.
  (SELECT description FROM _skill_details d WHERE d.id = s.id) AS description, -- What it does, and when to use it.
  s.enabled, -- 0 if the header turns it off.
  s.installed, -- It lies, or is linked, where an agent loads skills from.
  s.user_invocable, -- A person can call it as a command.
  (SELECT allowed_tools FROM _skill_details d WHERE d.id = s.id) AS allowed_tools, -- The tools it may use, as a JSON array.
  s.model, -- The model that it asks for.
  s.application_count, -- How often it has been applied, by its own learning data.
  s.threshold, -- The confidence, from 0 to 1, that its triggers ask for.
  s.feedback_score, -- The mean of its feedback scores, from 1 to 5.
  s.corrections, -- How many corrections its learning data holds.
  s.last_refined, -- When it was last refined.
  s.hash, -- Of the text, whatever its encoding and line endings. Copies with different hashes have drifted.
  (SELECT fields FROM _skill_details d WHERE d.id = s.id) AS fields, -- The whole header, as a JSON object.
  (SELECT body FROM _article_texts t WHERE t.id = s.id) AS body, -- The text below the header.
  s.project, -- The repository that holds it, else the workspace.
  s.path AS ref -- The same as `path`.
FROM _skills s;

-- What makes a skill apply. `obs skills --intent`, `--file` and `--context` match these.
CREATE VIEW skill_triggers AS SELECT
  f.path, -- The skill's file.
  t.kind, -- `intent`, `file` or `context`.
  t.value, -- A regular expression, a file pattern or a phrase.
  f.project, -- The skill's project.
  f.path AS ref -- The same as `path`.
FROM _skill_triggers t JOIN _files f ON f.id = t.file;
