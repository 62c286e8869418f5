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
  failure TEXT,               -- `error`, `rejection` or `cancellation`.
  revision INTEGER NOT NULL,
  tool TEXT,
  program TEXT,               -- The first word of a call's command.
  signature TEXT,             -- A failed result's message, masked.
  cue TEXT,                   -- What the wording of a prompt or a reply suggests about friction.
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
-- Pairing a call with its result, and naming the tool of an error.
CREATE INDEX _passages_call /* eager */ ON _passages (file, call_id, kind, position, tool) WHERE call_id IS NOT NULL;
-- The errors of a period. They are few and lie far apart, so it has all that reports read of them.
CREATE INDEX _passages_errors /* eager */ ON _passages (time, signature, session_id, copy, file, call_id, position, ref) WHERE failure = 'error';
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
  fast INTEGER NOT NULL,
  us_only INTEGER NOT NULL,
  is_sum INTEGER NOT NULL,    -- The figures are the sum of several requests.
  recorded_cost REAL,         -- The agent's own estimate.
  auxiliary INTEGER NOT NULL, -- It is no reply: an advisor's request, or a compaction's.
  prompt INTEGER,             -- A hash of the prompt that it answers, where equal figures need telling apart.
  nth INTEGER NOT NULL,       -- Among the requests of its line.
  cost REAL,
  cost_source TEXT            -- NULL until it is priced, and `none` if there is no price.
);
-- Forgetting a file, or its unfinished last line.
CREATE INDEX _requests_file /* eager */ ON _requests (file, line);
-- Finding copies.
CREATE INDEX _requests_key ON _requests (key, scope);
-- Merging a session.
CREATE INDEX _requests_session /* eager */ ON _requests (session_id, file, line);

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
-- Finding the effects of a call whose result has come.
CREATE INDEX _facts_call /* eager */ ON _facts (file, call_id, line) WHERE call_id IS NOT NULL;
-- Finding the copies of a copy.
CREATE INDEX _facts_aliases /* eager */ ON _facts (key) WHERE kind = 'alias';

-- The facts other than the effects of a call that failed, or that turned out to be only a wrapper.
CREATE VIEW _facts_in_force AS SELECT * FROM _facts f
WHERE f.call_id IS NULL OR (
  (SELECT r.failure FROM _passages r
    WHERE r.file = f.file AND r.call_id = f.call_id AND r.kind = 'result' AND +r.line >= f.line AND NOT r.superseded
    ORDER BY r.position LIMIT 1) IS NULL
  AND NOT EXISTS (SELECT 1 FROM _passages c
    WHERE c.file = f.file AND c.call_id = f.call_id AND c.kind = 'call' AND +c.line = f.line AND c.superseded));

-- What the disk says of each folder that a transcript names.
CREATE TABLE _folders (
  key TEXT PRIMARY KEY,       -- Its path, or an agent's hint at it.
  cwd TEXT,
  top TEXT,                   -- The top folder of its clone or worktree.
  project TEXT,
  inside INTEGER NOT NULL     -- Whether it belongs to the workspace.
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

-- Each call with the id of its result: the next in its file, else one that only a copy went on to get.
CREATE VIEW _calls AS SELECT c.*, coalesce(
  (SELECT r.id FROM _passages r
    WHERE r.file = c.file AND r.call_id = c.call_id AND r.kind = 'result' AND r.position > c.position
      AND NOT r.superseded
    ORDER BY r.position LIMIT 1),
  CASE WHEN c.shared THEN (SELECT r.id FROM _passages twin
    JOIN _passages r ON r.file = twin.file AND r.call_id = twin.call_id AND r.kind = 'result' AND NOT r.superseded
    WHERE twin.key = c.key AND twin.scope = c.scope ORDER BY r.ref LIMIT 1) END
) AS result
FROM _passages c WHERE c.kind = 'call' AND NOT c.copy;

-- Everything said in transcripts, once, however many forks repeat it. Injected text is left out.
CREATE VIEW messages AS SELECT
  p.ref, -- `path:line`, or `path:line.n` for the second and later message of a line.
  p.session_id, -- The session; for a sub-agent, the one that started it.
  p.position + (SELECT seq_offset FROM _threads WHERE file = p.file AND session_id = p.session_id) AS seq, -- Its place in the session, from 1. Sub-agents' files follow the main one.
  p.agent_id, -- The sub-agent; NULL in the main conversation.
  p.time, -- When it was written.
  p.role, -- `user`, `assistant` or `tool`.
  p.kind, -- `prompt` (by a person), `instruction` (such as a sub-agent's task), `reply`, `thinking`, `call` or `result`.
  p.call_id, -- Pairs a call with its result.
  p.is_error, -- Whether it is the result of a call that failed.
  (SELECT text FROM _passage_texts WHERE id = p.id) AS text, -- What was said; for a call, its input.
  (SELECT path FROM _files WHERE id = p.file) AS path, -- The transcript.
  p.line, -- The line in that file.
  (SELECT project FROM sessions WHERE session_id = p.session_id) AS project -- The repository that the session ran in.
FROM _passages p WHERE p.role IS NOT NULL AND NOT p.copy;

-- Each use of a tool in a transcript, with its result.
CREATE VIEW tool_calls AS SELECT
  c.ref, -- The call's ref in `messages`.
  c.session_id, -- The session; for a sub-agent, the one that started it.
  c.agent_id, -- The sub-agent; NULL in the main conversation.
  c.call_id, -- The agent's id for the call.
  c.time, -- When it was made.
  c.tool, -- The tool's name.
  (SELECT text FROM _passage_texts WHERE id = c.id) AS input, -- JSON, or free text for tools such as `apply_patch`.
  (SELECT command FROM _passage_texts WHERE id = c.id) AS command, -- The shell command, if it ran one.
  (SELECT target FROM _passage_texts WHERE id = c.id) AS file, -- The file that it read or wrote; of a patch, the first.
  (SELECT text FROM _passage_texts WHERE id = c.result) AS output, -- The result. Beyond 64 KiB, its head and tail.
  (SELECT is_error FROM _passages WHERE id = c.result) AS is_error, -- Whether the file marks it as failed; NULL while it has no result.
  (SELECT failure FROM _passages WHERE id = c.result) AS failure, -- Why it did not work: `error`, `rejection` (by the person) or `cancellation`.
  (SELECT path FROM _files WHERE id = c.file) AS path, -- The transcript.
  c.line, -- The line in that file.
  (SELECT project FROM sessions WHERE session_id = c.session_id) AS project -- The repository that the session ran in.
FROM _calls c;

-- The results of tool calls that failed, other than those that were refused by the person or cancelled.
CREATE VIEW tool_errors AS SELECT
  r.ref, -- The result's ref in `messages`.
  r.session_id, -- The session; for a sub-agent, the one that started it.
  r.time, -- When it failed.
  (SELECT c.tool FROM _passages c WHERE c.file = r.file AND c.call_id = r.call_id AND c.kind = 'call' AND c.position < r.position ORDER BY c.position DESC LIMIT 1) AS tool, -- The tool's name.
  r.signature, -- The line that names the error, with paths, numbers and hashes masked. Group on this.
  (SELECT text FROM _passage_texts WHERE id = r.id) AS output, -- The result. Beyond 64 KiB, its head and tail.
  (SELECT path FROM _files WHERE id = r.file) AS path, -- The transcript.
  r.line, -- The line in that file.
  (SELECT project FROM sessions WHERE session_id = r.session_id) AS project -- The repository that the session ran in.
FROM _passages r WHERE r.failure = 'error' AND NOT r.copy;

-- The tokens of each request to a model, once, however many lines and files repeat it.
CREATE VIEW token_usage AS SELECT
  r.session_id, -- The session; for a sub-agent, the one that started it.
  r.time, -- When the reply was written.
  r.model, -- The model that wrote it.
  r.input AS input_tokens, -- Input that was not cached.
  r.cached AS cached_tokens, -- Input that was read from the cache.
  r.cache_write AS cache_write_tokens, -- Input that was written to the cache.
  r.output AS output_tokens, -- Output, reasoning included.
  (SELECT path FROM _files WHERE id = r.file) || ':' || r.line || iif(r.nth > 1, '.' || r.nth, '') AS ref, -- The line with the reply's final count.
  (SELECT path FROM _files WHERE id = r.file) AS path, -- The transcript.
  (SELECT project FROM sessions WHERE session_id = r.session_id) AS project, -- The repository that the session ran in.
  r.cost AS cost_usd, -- Its estimated cost in US dollars; NULL if no price is known.
  nullif(r.cost_source, 'none') AS cost_source -- `config` (your own price), else `list` (the list price of its date), else `agent` (the agent's own figure).
FROM _requests r WHERE r.output IS NOT NULL AND NOT r.copy;
