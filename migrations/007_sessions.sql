-- Sessions, merged by id from summaries, snapshots, skill loads and transcripts. These tables are
-- derived: a sync writes anew the rows of each session whose records changed.

-- One row for each session. Counts and tokens include its sub-agents; those of a transcript win.
CREATE TABLE sessions (
  session_id TEXT NOT NULL, -- The agent's id for it.
  ref TEXT NOT NULL, -- `session:ID`.
  path TEXT, -- Its main transcript, else the pattern log that describes it.
  project TEXT, -- The repository that it ran in, or that holds the pattern log.
  started_at TEXT, -- The earliest time known.
  ended_at TEXT, -- The latest time known.
  duration_minutes NUMERIC, -- A transcript's span, else the sum of the summaries' durations.
  source TEXT, -- How it was last started: `startup`, `resume`, `clear` or `compact`.
  reason TEXT, -- Why it last ended.
  tier TEXT, -- `persistent` or `ephemeral`.
  squashed_from INTEGER, -- How many slight sessions were merged into its summary.
  user_messages INTEGER, -- From a transcript, the prompts that a person typed.
  assistant_messages INTEGER, -- The replies.
  tool_calls INTEGER, -- The calls of tools.
  files_read INTEGER, -- How many different files were read.
  files_written INTEGER, -- How many different files were written.
  commands_run INTEGER, -- How many different programs were run.
  agent TEXT, -- `claude` or `codex`. This and the columns below come from transcripts.
  title TEXT, -- Its own title, else the start of its first prompt.
  first_prompt TEXT, -- The first thing that a person asked.
  cwd TEXT, -- The folder that it started in.
  branch TEXT, -- The git branch that it was last on.
  model TEXT, -- The model that the main conversation last used.
  errors INTEGER, -- The tool calls that failed.
  input_tokens INTEGER, -- Input that was not cached.
  cached_tokens INTEGER, -- Input that was read from the cache.
  cache_write_tokens INTEGER, -- Input that was written to the cache.
  output_tokens INTEGER, -- Output, reasoning included.
  PRIMARY KEY (session_id)
) WITHOUT ROWID;
-- The sessions and hours of a period.
CREATE INDEX _sessions_started ON sessions (started_at, duration_minutes);
-- Joins on ref.
CREATE INDEX _sessions_ref ON sessions (ref);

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

-- The files that each session read or wrote.
CREATE TABLE session_files (
  session_id TEXT NOT NULL, -- The session.
  file TEXT NOT NULL, -- The path, as the agent gave it.
  reads INTEGER, -- How often it was read; NULL from a summary.
  writes INTEGER, -- How often it was written; NULL from a summary.
  PRIMARY KEY (session_id, file)
) WITHOUT ROWID;
-- The files that most sessions touch.
CREATE INDEX _session_files_file ON session_files (file, reads, writes);

-- The tools that each session called.
CREATE TABLE session_tools (
  session_id TEXT NOT NULL, -- The session.
  tool TEXT NOT NULL, -- The tool's name.
  uses INTEGER, -- How often it was called; NULL from a summary.
  PRIMARY KEY (session_id, tool)
) WITHOUT ROWID;

-- The programs that each session ran.
CREATE TABLE session_commands (
  session_id TEXT NOT NULL, -- The session.
  command TEXT NOT NULL, -- The first word of a shell command.
  uses INTEGER, -- How often it was run; NULL from a summary.
  PRIMARY KEY (session_id, command)
) WITHOUT ROWID;
