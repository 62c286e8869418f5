-- Agents' transcripts. Each row is a fact about one line.
--
-- Forks and resumed sessions repeat lines of other files. Every file keeps all of its rows, so that
-- deleting one copy loses nothing. Rows that say the same thing have the same `key` and `scope`;
-- after each sync all but one of them are marked `copy`, and the public views leave those out.
-- `shared` marks the rows that another file has too, and `superseded` the copies that a later revision replaces.

-- A session's part of one file.
CREATE TABLE _threads (
  file INTEGER NOT NULL,
  session_id TEXT NOT NULL,   -- For a thread with a parent, here and below, set to the root's after each sync.
  line INTEGER NOT NULL,
  agent TEXT NOT NULL,
  agent_id TEXT,
  time INTEGER,
  thread TEXT,                -- Its own id, where that is needed,
  parent TEXT,                -- that of the thread that it works for,
  origin TEXT,                -- that of the thread that it may have copied,
  scope INTEGER,              -- and the scope of its rows.
  seq_offset INTEGER NOT NULL DEFAULT 0, -- Turns a passage's position in the file into one in the session.
  depth INTEGER NOT NULL DEFAULT 0, -- How many origins lie above it.
  PRIMARY KEY (file, session_id)
) WITHOUT ROWID;
-- Finding a session's files.
CREATE INDEX _threads_session ON _threads (session_id);
-- Following the links between threads.
CREATE INDEX _threads_linked ON _threads (file) WHERE coalesce(origin, parent) IS NOT NULL;

-- What decides which file keeps a row, for each file that shares one, or once did.
CREATE TABLE _ranks (
  file INTEGER PRIMARY KEY,
  depth INTEGER NOT NULL,
  is_sub_agent INTEGER NOT NULL,
  started TEXT NOT NULL,
  ended TEXT NOT NULL,
  last_line INTEGER NOT NULL,
  path TEXT NOT NULL
);

-- Something said: a prompt, a reply, a call, its result, a title. The text lies apart.
CREATE TABLE _passages (
  id INTEGER PRIMARY KEY,
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  session_id TEXT,            -- NULL for a summary of a conversation that no file holds.
  time TEXT,
  key INTEGER,
  scope INTEGER,
  copy INTEGER NOT NULL DEFAULT 0,
  shared INTEGER NOT NULL DEFAULT 0,
  superseded INTEGER NOT NULL DEFAULT 0,
  kind TEXT NOT NULL,
  role TEXT,                  -- NULL for titles, which are searched but are no messages.
  position INTEGER NOT NULL,  -- Among the file's messages.
  agent_id TEXT,
  call_id TEXT,
  is_error INTEGER NOT NULL,
  failure TEXT,               -- `error`, `rejection`, `cancellation` or `hook`.
  revision INTEGER NOT NULL,
  tool TEXT,
  mcp_server TEXT,
  cwd TEXT,                   -- The folder that a call names to run in.
  shell BLOB,                 -- What the fold needs of a call's command, in the postcard format.
  seconds REAL,               -- How long a result says that its call took.
  signature TEXT,             -- A failed result's message, masked.
  signs INTEGER,              -- The signs of a correction in a prompt or a reply, as bits.
  ref TEXT NOT NULL,
  remark TEXT                 -- A prompt's text, if it is one that themes() reads.
);
-- Forgetting a file, or its unfinished last line.
CREATE INDEX _passages_file /* eager */ ON _passages (file, line);
-- Joins on ref.
CREATE INDEX _passages_ref /* eager */ ON _passages (ref);
-- Finding copies.
CREATE INDEX _passages_key ON _passages (key, scope);
-- Merging and showing a session.
CREATE INDEX _passages_session /* eager */ ON _passages (session_id, file, position);
-- Finding the calls and results that a file repeats.
CREATE INDEX _passages_call /* eager */ ON _passages (file, call_id, kind, position) WHERE call_id IS NOT NULL;
-- The errors of a period. They are few and lie far apart, so it has all that reports read of them. Without
-- `failure` in front, SQLite may prefer to build an index on that column of all passages.
CREATE INDEX _passages_errors /* eager */ ON _passages (failure, time, signature, session_id, copy, file, ref) WHERE failure = 'error';
-- The latest prompts, for themes(). They too lie far apart.
CREATE INDEX _passages_prompts /* eager */ ON _passages (time DESC, ref, session_id, remark)
  WHERE kind = 'prompt' AND role IS NOT NULL AND NOT copy AND agent_id IS NULL;
-- Giving each summary to the session that it describes.
CREATE INDEX _passages_leaves /* eager */ ON _passages (key) WHERE kind = 'summary';
-- Finding a summary as a title.
CREATE INDEX _passages_summaries /* eager */ ON _passages (session_id, kind) WHERE kind = 'summary';

CREATE TABLE _passage_texts (
  id INTEGER PRIMARY KEY,
  command TEXT,
  target TEXT,                -- The file that a call reads or writes.
  text TEXT                   -- For a call, its input.
);

-- The simple commands of each shell call.
CREATE TABLE _shell_commands (
  call INTEGER NOT NULL,      -- The call's passage.
  seq INTEGER NOT NULL,
  program TEXT,
  subcommand TEXT,
  arguments TEXT NOT NULL,
  kind TEXT NOT NULL,
  PRIMARY KEY (call, seq)
) WITHOUT ROWID;

-- A request to a model. Tokens are NULL when the line gives none.
CREATE TABLE _requests (
  id INTEGER PRIMARY KEY,
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  session_id TEXT,
  time TEXT,
  key INTEGER,
  scope INTEGER,
  copy INTEGER NOT NULL DEFAULT 0,
  shared INTEGER NOT NULL DEFAULT 0,
  superseded INTEGER NOT NULL DEFAULT 0,
  model TEXT,
  input INTEGER,
  cached INTEGER,
  cache_write INTEGER,
  output INTEGER,
  hour_cache_write INTEGER NOT NULL, -- The part of cache_write that is kept for an hour.
  web_searches INTEGER NOT NULL,
  tier TEXT NOT NULL,         -- `standard`, `fast` or `flex`.
  us_only INTEGER NOT NULL,
  is_sum INTEGER NOT NULL,    -- The figures are the sum of several requests.
  recorded_cost REAL,         -- The agent's own estimate.
  auxiliary INTEGER NOT NULL, -- It is no reply: an advisor's request, or a compaction's.
  prompt INTEGER,             -- A hash of the prompt that it answers, where equal figures need telling apart.
  nth INTEGER NOT NULL,       -- Among the requests of its line.
  lower_bound INTEGER NOT NULL, -- The figures are known to be too low.
  agent_id TEXT,
  cost REAL,
  cost_source TEXT            -- NULL until it is priced, and `none` if there is no price.
);
-- Forgetting a file, or its unfinished last line.
CREATE INDEX _requests_file /* eager */ ON _requests (file, line);
-- Finding copies.
CREATE INDEX _requests_key ON _requests (key, scope);
-- Merging a session.
CREATE INDEX _requests_session /* eager */ ON _requests (session_id, file, line);
-- The few requests whose cost depends on later lines, and the sums that it depends on.
CREATE INDEX _requests_unsettled /* eager */ ON _requests (session_id, file, line)
  WHERE is_sum OR input IS NULL OR cost_source = 'agent';

-- Anything else that a session's row is made from: its folder, a skill used, a file written.
CREATE TABLE _facts (
  id INTEGER PRIMARY KEY,
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  session_id TEXT,
  time TEXT,
  key INTEGER,
  scope INTEGER,
  copy INTEGER NOT NULL DEFAULT 0,
  shared INTEGER NOT NULL DEFAULT 0,
  superseded INTEGER NOT NULL DEFAULT 0,
  kind TEXT NOT NULL,
  value TEXT,
  call_id TEXT                -- The call of which it is an effect.
);
-- Forgetting a file, or its unfinished last line.
CREATE INDEX _facts_file /* eager */ ON _facts (file, line);
-- Linking the forks whose own header names no origin.
CREATE INDEX _facts_origins /* eager */ ON _facts (file) WHERE kind = 'origin';
-- Finding copies.
CREATE INDEX _facts_key ON _facts (key, scope);
-- Merging a session.
CREATE INDEX _facts_session /* eager */ ON _facts (session_id, file, line);
-- Finding the agent's own totals of a session's cost.
CREATE INDEX _facts_model_costs /* eager */ ON _facts (session_id) WHERE kind = 'model-cost';
-- Finding the copies of a copy.
CREATE INDEX _facts_aliases /* eager */ ON _facts (key) WHERE kind = 'alias';

-- What the disk says of each folder that a transcript names.
CREATE TABLE _folders (
  key TEXT PRIMARY KEY,       -- Its path, or an agent's hint at it.
  cwd TEXT,
  top TEXT,                   -- The top folder of its clone or worktree.
  project TEXT,
  inside INTEGER NOT NULL,    -- Whether it belongs to the workspace.
  known INTEGER NOT NULL      -- Whether the disk gave its project, and not just its path.
) WITHOUT ROWID;

-- Where a transcript started, and where it moved. Files that are left out have these rows too.
CREATE TABLE _locations (
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  folder TEXT NOT NULL,
  PRIMARY KEY (file, line, folder)
) WITHOUT ROWID;
-- The files that a change to a folder affects.
CREATE INDEX _locations_folder ON _locations (folder);

-- Each file of a source that wants only this workspace's sessions.
CREATE TABLE _selections (
  file INTEGER PRIMARY KEY,
  thread TEXT,
  parent TEXT,
  stored INTEGER NOT NULL     -- Whether none (0), all (1) or some (2) of its rows are in the cache.
);
-- Finding a sub-agent's parent.
CREATE INDEX _selections_thread ON _selections (thread);
-- Finding a thread's sub-agents.
CREATE INDEX _selections_parent ON _selections (parent);

-- A passage as a hit shows it. A call's input is given as it was indexed: without keys and escapes.
CREATE VIEW _passage_hits AS SELECT
  p.id, p.ref, (SELECT path FROM _files WHERE id = p.file) AS path, p.line, p.session_id, p.time,
  coalesce(p.role, iif(p.kind = 'name', 'user', 'assistant')) AS role,
  CASE
    WHEN p.kind <> 'call' THEN t.text
    WHEN t.text GLOB '{*' AND json_valid(t.text)
      THEN coalesce(p.tool, '') || coalesce((SELECT char(10) || group_concat(atom, char(10)) FROM json_tree(t.text)), '')
    ELSE coalesce(p.tool, '') || coalesce(char(10) || t.text, '')
  END AS text
FROM _passages p JOIN _passage_texts t ON t.id = p.id
WHERE p.session_id IS NOT NULL;
