-- Sessions, merged by id from summaries, snapshots, skill loads and transcripts. These tables are
-- derived: a sync brings up to date the rows of each session whose records changed.

CREATE TABLE _sessions (
  id INTEGER PRIMARY KEY,
  session_id TEXT NOT NULL,
  short_id TEXT NOT NULL,
  ref TEXT AS ('session:' || session_id),
  path TEXT,
  project TEXT,
  started_at TEXT,
  ended_at TEXT,
  duration_minutes NUMERIC,
  active_minutes NUMERIC,
  source TEXT,
  reason TEXT,
  tier TEXT,
  squashed_from INTEGER,
  user_messages INTEGER,
  assistant_messages INTEGER,
  tool_calls INTEGER,
  files_read INTEGER,
  files_written INTEGER,
  commands_run INTEGER,
  agent TEXT,
  title TEXT,
  first_prompt TEXT,
  cwd TEXT,
  top TEXT,                   -- The top folder of its clone or worktree.
  branch TEXT,
  model TEXT,
  errors INTEGER,
  input_tokens INTEGER,
  cached_tokens INTEGER,
  cache_write_tokens INTEGER,
  output_tokens INTEGER,
  cost_usd REAL,
  unpriced_requests INTEGER,
  lacks_tokens INTEGER,
  automated INTEGER
);
-- A lookup by id.
CREATE UNIQUE INDEX _sessions_id ON _sessions (session_id);
-- The sessions and hours of a period.
CREATE INDEX _sessions_started ON _sessions (started_at, duration_minutes);
-- Joins on ref.
CREATE INDEX _sessions_ref ON _sessions (ref);

-- The skills that each session used.
CREATE TABLE session_skills (
  session_id TEXT NOT NULL, -- The session.
  skill TEXT NOT NULL, -- The skill's name, as written.
  skill_key TEXT, -- The normal form of that name, for joins.
  uses INTEGER, -- How often it was invoked or loaded; NULL from a summary.
  PRIMARY KEY (session_id, skill)
) WITHOUT ROWID;
-- Sessions per skill, and joins with skills and observations.
CREATE INDEX _session_skills_key ON session_skills (skill_key);
-- Sessions per skill, by the name as written.
CREATE INDEX _session_skills_skill ON session_skills (skill);

-- These name their session by number: its id in every row would double their size.
CREATE TABLE _session_files (
  session INTEGER NOT NULL,
  file TEXT NOT NULL,         -- Its one name in the project.
  spelling TEXT,              -- What the agent called it, if that differs.
  reads INTEGER,
  writes INTEGER,
  PRIMARY KEY (session, file)
) WITHOUT ROWID;
-- The files that most sessions touch.
CREATE INDEX _session_files_file ON _session_files (file, reads, writes);

CREATE TABLE _session_tools (
  session INTEGER NOT NULL,
  tool TEXT NOT NULL,
  uses INTEGER,
  PRIMARY KEY (session, tool)
) WITHOUT ROWID;

CREATE TABLE _session_commands (
  session INTEGER NOT NULL,
  command TEXT NOT NULL,
  uses INTEGER,
  PRIMARY KEY (session, command)
) WITHOUT ROWID;

-- What search needs of each session with a transcript. Every search reads all of it, so it is kept narrow.
CREATE TABLE _session_runs (
  session_id TEXT PRIMARY KEY,
  words INTEGER NOT NULL,     -- The length of its passages together, without copies.
  earliest TEXT,              -- This and the latest are the times of passages, copies included.
  latest TEXT,
  runs BLOB NOT NULL          -- The ids of its passages.
);

-- A stretch of a session without a pause. Reports go through a whole period of these, so they lie in order of time
-- and repeat what is asked of their session.
CREATE TABLE _spans (
  last_active_at TEXT NOT NULL,
  session_id TEXT NOT NULL,
  started_at TEXT NOT NULL,
  ended_at TEXT NOT NULL,
  previous_active_at TEXT,
  agent TEXT,
  project TEXT,
  PRIMARY KEY (last_active_at, session_id)
) WITHOUT ROWID;
-- Updating a session's rows.
CREATE INDEX _spans_session ON _spans (session_id);

-- The saved state of the fold, from which a long or growing session goes on.
CREATE TABLE _checkpoints (
  session_id TEXT PRIMARY KEY,
  state BLOB NOT NULL         -- In the postcard format. A long session's names thousands of files, and every append reads it.
);

-- One row for each session. Counts and tokens include its sub-agents; those of a transcript win.
CREATE VIEW sessions AS SELECT
  session_id, -- The agent's id for it.
  ref, -- `session:ID`.
  path, -- Its main transcript, else the pattern log that describes it.
  project, -- The repository that it ran in, or that holds the pattern log.
  started_at, -- The earliest time known.
  ended_at, -- The latest time known.
  duration_minutes, -- A transcript's span, else the sum of the summaries' durations.
  source, -- How it was last started: `startup`, `resume`, `clear` or `compact`.
  reason, -- Why it last ended.
  tier, -- `persistent` or `ephemeral`.
  squashed_from, -- How many slight sessions were merged into its summary.
  user_messages, -- From a transcript, the prompts that a person typed.
  assistant_messages, -- The replies.
  tool_calls, -- The calls of tools.
  files_read, -- How many different files were read.
  files_written, -- How many different files were written.
  commands_run, -- How many different programs were run.
  agent, -- `antigravity`, `claude`, `cline`, `codex`, `copilot` (its CLI), `cursor`, `gemini`, `opencode`, `pi`, `qwen` or `vscode` (Copilot Chat). This and the columns below come from transcripts.
  title, -- Its own title, else the start of its first prompt.
  first_prompt, -- The first thing that a person asked.
  cwd, -- The folder that it started in, or last moved to.
  branch, -- The git branch that it was last on.
  model, -- The model that the main conversation last used.
  errors, -- The tool calls that failed, as in `tool_errors`.
  input_tokens, -- Input that was not cached.
  cached_tokens, -- Input that was read from the cache.
  cache_write_tokens, -- Input that was written to the cache.
  output_tokens, -- Output, reasoning included.
  active_minutes, -- Time worked: the gaps between its messages, other than those of more than 15 minutes. Without a transcript, its duration.
  cost_usd, -- The estimated cost in US dollars of those of its requests that have a price.
  unpriced_requests, -- How many have none, and are missing from `cost_usd`.
  short_id, -- The start of its id, as in short refs: 8 characters, or as many more as it takes to tell it from the others. `obs show` takes it.
  automated, -- Whether a program, not a person, wrote its prompts.
  lacks_tokens AS lower_bound -- Whether its tokens and cost are known to be too low: a request's are, or a sub-agent's are missing.
FROM _sessions s;

-- The files that each session read or wrote.
CREATE VIEW session_files AS SELECT
  session_id, -- The session.
  coalesce(spelling, file) AS file, -- The path, as the agent gave it. Of several spellings, the absolute one.
  reads, -- How often it was read; NULL from a summary.
  writes, -- How often it was written; NULL from a summary.
  ref, -- The session's ref.
  path, -- The session's path.
  project, -- The session's project.
  file AS project_file -- The path from the top of the session's clone or worktree, with `/`. Group on this.
FROM _session_files JOIN _sessions ON id = session;

-- The rows of `session_files`, for grouping by file: a session is looked up only where its columns are used.
CREATE VIEW file_touches AS SELECT
  f.file, -- The `project_file` of `session_files`.
  f.reads, -- How often the session read it; NULL from a summary.
  f.writes, -- How often the session wrote it; NULL from a summary.
  (SELECT session_id FROM _sessions WHERE id = f.session) AS session_id, -- The session.
  (SELECT started_at FROM _sessions WHERE id = f.session) AS started_at -- When the session started.
FROM _session_files f;

-- The tools that each session called.
CREATE VIEW session_tools AS SELECT
  session_id, -- The session.
  tool, -- The tool's name.
  uses, -- How often it was called; NULL from a summary.
  ref, -- The session's ref.
  path, -- The session's path.
  project -- The session's project.
FROM _session_tools JOIN _sessions ON id = session;

-- The programs that each session ran.
CREATE VIEW session_commands AS SELECT
  session_id, -- The session.
  command, -- The program, as in `shell_commands`. The shell's builtins and a pipe's later stages are left out.
  uses, -- How often it was run; NULL from a summary.
  ref, -- The session's ref.
  path, -- The session's path.
  project -- The session's project.
FROM _session_commands JOIN _sessions ON id = session;

-- The stretches in which each session was active. A pause of more than 15 minutes ends one. A session without a transcript has one, as long as its duration.
CREATE VIEW active_spans AS SELECT
  a.session_id, -- The session.
  a.started_at, -- The time of its first message.
  a.ended_at, -- The time of its last message.
  a.last_active_at, -- Its last second: `ended_at`, or without a transcript the one before. Compare the start of a period with this.
  a.previous_active_at, -- That of the session's span before it. It is the session's first in a period if this is NULL or lies before the period.
  a.agent, -- The session's agent.
  'session:' || a.session_id AS ref, -- The session's ref.
  (SELECT path FROM _sessions WHERE session_id = a.session_id) AS path, -- The session's path.
  a.project -- The session's project.
FROM _spans a;
