-- A session's events, with the turn of each. The fold in `src/session/` decides all that the tables here hold. Each
-- numbers a session's rows in the order in which they happened, and a sync replaces those after its checkpoint.
-- Failures and commits lie far apart among the passages, so their tables repeat what reports read of those.

CREATE TABLE _turns (
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  file INTEGER NOT NULL,      -- This, the line and the time are where it starts.
  line INTEGER NOT NULL,
  time TEXT,
  prompt INTEGER,             -- This and the reply are passages. A prompt on a damaged line is NULL.
  reply INTEGER,
  tool_calls INTEGER NOT NULL,
  errors INTEGER NOT NULL,
  active_minutes NUMERIC,
  cost REAL,
  unpriced_requests INTEGER,
  branch TEXT,
  interrupted INTEGER NOT NULL,
  ends_with_reply INTEGER NOT NULL, -- That reply is the last thing that the agent did, and was not cut short.
  PRIMARY KEY (session, number)
) WITHOUT ROWID;

-- The turns that the conversation took back by going to a point before them.
CREATE TABLE _rewinds (
  session INTEGER NOT NULL,
  first INTEGER NOT NULL,
  last INTEGER NOT NULL,
  PRIMARY KEY (session, first, last)
) WITHOUT ROWID;

CREATE VIEW _marked_turns AS SELECT t.*,
  EXISTS (SELECT 1 FROM _rewinds r WHERE r.session = t.session AND r.first <= t.number AND r.last >= t.number) AS undone
FROM _turns t;

-- The turn and the branch of a file's messages and requests, from a line and a position on. A row has those of the
-- last stretch that starts no later. This takes a hundredth of the rows that one for each message would.
CREATE TABLE _stretches (
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  session_id TEXT NOT NULL,
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  position INTEGER NOT NULL,
  turn INTEGER,
  branch TEXT,
  PRIMARY KEY (session, number)
) WITHOUT ROWID;
-- Finding a row's stretch.
CREATE INDEX _stretches_start ON _stretches (file, session_id, line, position, turn, branch);

-- Each call with its result, both of them passages. The calls that a fork copied are here too.
CREATE TABLE _calls (
  id INTEGER PRIMARY KEY,
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  result INTEGER,
  turn INTEGER,
  cwd TEXT,
  branch TEXT,
  seconds NUMERIC,
  command_folders TEXT        -- A JSON array with the folder of each simple command, if any of them leaves `cwd`.
);
-- Updating a session's rows, and going through its calls in order.
CREATE INDEX _calls_session ON _calls (session, number);

-- Each result that says that its call failed. Both are passages.
CREATE TABLE _failures (
  result INTEGER PRIMARY KEY,
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  call INTEGER,
  turn INTEGER,
  tool TEXT,
  is_shell INTEGER NOT NULL
);
-- Updating a session's rows.
CREATE INDEX _failures_session ON _failures (session, number);

-- Each result that shows a failed test. It and the call are passages.
CREATE TABLE _failed_tests (
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  result INTEGER NOT NULL,
  call INTEGER NOT NULL,
  time TEXT,
  turn INTEGER,
  signature TEXT NOT NULL,
  ref TEXT NOT NULL,
  piped INTEGER NOT NULL,
  PRIMARY KEY (session, number)
) WITHOUT ROWID;

CREATE TABLE _commits (
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  call INTEGER NOT NULL,
  time TEXT,
  turn INTEGER,
  sha TEXT,
  branch TEXT,
  subject TEXT,
  command TEXT NOT NULL,
  cwd TEXT,
  session_branch TEXT,
  in_new_repository INTEGER NOT NULL,
  ref TEXT NOT NULL,
  PRIMARY KEY (session, number)
) WITHOUT ROWID;

CREATE TABLE _pull_requests (
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  time TEXT,
  turn INTEGER,
  branch TEXT,
  url TEXT NOT NULL,
  title TEXT,
  PRIMARY KEY (session, number)
) WITHOUT ROWID;

CREATE TABLE _compactions (
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  time TEXT,
  turn INTEGER,
  tokens_before INTEGER,
  summary INTEGER,            -- A passage.
  PRIMARY KEY (session, number)
) WITHOUT ROWID;

-- The calls that are no copies. One whose file ends before its result takes the result that a copy went on to get.
CREATE VIEW _counted_calls AS SELECT c.*, k.turn, k.cwd AS folder, k.branch, k.seconds AS duration, k.command_folders,
  coalesce(k.result, CASE WHEN c.shared THEN (
    SELECT r.id FROM _passages twin CROSS JOIN _calls t ON t.id = twin.id CROSS JOIN _passages r ON r.id = t.result
    WHERE twin.key = c.key AND twin.scope = c.scope ORDER BY r.ref LIMIT 1
  ) END) AS result
FROM _passages c JOIN _calls k ON k.id = c.id WHERE NOT c.copy;

-- Each prompt of a person, with all that followed it, sub-agents' work included.
CREATE VIEW turns AS SELECT
  s.session_id, -- The session.
  t.number, -- Its place in the session, from 1. What a fork copied is not counted.
  t.time, -- When the prompt was written.
  (SELECT text FROM _passage_texts WHERE id = t.prompt) AS prompt, -- What the person typed; NULL if its line is damaged.
  (SELECT text FROM _passage_texts WHERE id = t.reply) AS reply, -- The last reply.
  t.tool_calls, -- The calls of tools.
  t.errors, -- The calls that failed, as in `tool_errors`.
  t.active_minutes, -- The gaps between its own messages, other than those of more than 15 minutes.
  t.undone, -- Whether the conversation later went back to before it.
  coalesce((SELECT ref FROM _passages WHERE id = t.prompt), (SELECT path FROM _files WHERE id = t.file) || ':' || t.line) AS ref, -- The prompt's ref in `messages`.
  (SELECT path FROM _files WHERE id = t.file) AS path, -- The transcript.
  t.line, -- The prompt's line in that file.
  s.project, -- The session's project.
  t.cost AS cost_usd, -- The estimated cost in US dollars of those of its requests that have a price.
  t.unpriced_requests, -- How many have none.
  t.branch, -- The git branch that it ended on.
  t.interrupted, -- Whether the person interrupted it, as in `friction`.
  t.number AS turn, -- The same as `number`, for `JOIN turns USING (session_id, turn)`.
  s.agent -- The session's agent.
FROM _marked_turns t JOIN _sessions s ON s.id = t.session;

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
  (SELECT project FROM sessions WHERE session_id = p.session_id) AS project, -- The repository that the session ran in.
  (SELECT turn FROM _stretches WHERE file = p.file AND session_id = p.session_id AND (line, position) <= (p.line, p.position) ORDER BY line DESC, position DESC LIMIT 1) AS turn, -- The turn, as in `turns.number`; 0 before the first.
  (SELECT agent FROM _sessions WHERE session_id = p.session_id) AS agent -- The session's agent.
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
  (SELECT failure FROM _passages WHERE id = c.result) AS failure, -- Why it did not work: `error`, `rejection` (by the person), `cancellation` or `hook` (refused by one).
  (SELECT path FROM _files WHERE id = c.file) AS path, -- The transcript.
  c.line, -- The line in that file.
  (SELECT project FROM sessions WHERE session_id = c.session_id) AS project, -- The repository that the session ran in.
  c.turn, -- The turn, as in `turns.number`; 0 before the first.
  (SELECT agent FROM _sessions WHERE session_id = c.session_id) AS agent, -- The session's agent.
  c.folder AS cwd, -- The folder that it ran in.
  c.branch, -- The session's git branch at that point: the last that its transcript names, or that it switched to.
  c.duration AS seconds, -- How long it took: the agent's own figure, else the whole seconds until its result, with any wait for permission.
  c.mcp_server -- The MCP server whose tool it is.
FROM _counted_calls c;

-- Each simple command of a shell call, whether or not its branch of the line was taken or the call was allowed.
CREATE VIEW shell_commands AS SELECT
  c.session_id, -- The session; for a sub-agent, the one that started it.
  c.time, -- When the call was made.
  c.call_id, -- The call in `tool_calls`.
  m.seq, -- Its place in the line, from 1.
  m.program, -- The program's base name, without wrappers such as `env` and `timeout`.
  m.subcommand, -- Its first plain argument. For npm and the like, `run X` is `X`.
  m.arguments, -- All its arguments, as a JSON array. Secrets are always masked here; `tool_calls.command` has the whole line.
  iif(c.command_folders IS NULL, c.folder, c.command_folders ->> (m.seq - 1)) AS cwd, -- The folder that it ran in, after any `cd`; NULL if that cannot be told.
  m.kind, -- `builtin` (of the shell), `filter` (a later stage of a pipe) or else `program`.
  (SELECT failure FROM _passages WHERE id = c.result) AS failure, -- That of the whole call.
  c.turn, -- The turn, as in `turns.number`; 0 before the first.
  (SELECT agent FROM _sessions WHERE session_id = c.session_id) AS agent, -- The session's agent.
  c.ref, -- The call's ref in `tool_calls`.
  (SELECT path FROM _files WHERE id = c.file) AS path, -- The transcript.
  c.line, -- The line in that file.
  (SELECT project FROM sessions WHERE session_id = c.session_id) AS project -- The repository that the session ran in.
FROM _counted_calls c JOIN _shell_commands m ON m.call = c.id;

-- The results of tool calls that failed, other than those that were refused or cancelled.
CREATE VIEW tool_errors AS SELECT
  r.ref, -- The result's ref in `messages`.
  r.session_id, -- The session; for a sub-agent, the one that started it.
  r.time, -- When it failed.
  (SELECT tool FROM _failures WHERE result = r.id) AS tool, -- The tool's name.
  r.signature, -- The line that names the error, with paths, numbers and hashes masked. Group on this.
  (SELECT text FROM _passage_texts WHERE id = r.id) AS output, -- The result. Beyond 64 KiB, its head and tail.
  (SELECT path FROM _files WHERE id = r.file) AS path, -- The transcript.
  r.line, -- The line in that file.
  (SELECT project FROM sessions WHERE session_id = r.session_id) AS project, -- The repository that the session ran in.
  (SELECT turn FROM _failures WHERE result = r.id) AS turn, -- The turn, as in `turns.number`; 0 before the first.
  (SELECT agent FROM _sessions WHERE session_id = r.session_id) AS agent, -- The session's agent.
  (SELECT c.ref FROM _failures f JOIN _passages c ON c.id = f.call WHERE f.result = r.id) AS call_ref, -- The call's ref in `tool_calls`.
  (SELECT is_shell FROM _failures WHERE result = r.id) AS is_shell -- Whether the call ran a shell command.
FROM _passages r WHERE r.failure = 'error' AND NOT r.copy;

-- Each call whose output shows that a test failed: one of `tool_errors`, or one whose exit code a pipe hid.
CREATE VIEW failed_tests AS SELECT
  s.session_id, -- The session; for a sub-agent, the one that started it.
  t.time, -- When it failed.
  (SELECT tool FROM _passages WHERE id = t.call) AS tool, -- The tool's name.
  t.signature, -- As in `tool_errors`.
  t.piped, -- Whether the call seemed to work, and so is not in `tool_errors`.
  t.turn, -- The turn, as in `turns.number`; 0 before the first.
  s.agent, -- The session's agent.
  t.ref, -- The result's ref in `messages`.
  (SELECT f.path FROM _passages r JOIN _files f ON f.id = r.file WHERE r.id = t.result) AS path, -- The transcript.
  (SELECT line FROM _passages WHERE id = t.result) AS line, -- The line in that file.
  s.project -- The session's project.
FROM _failed_tests t CROSS JOIN _sessions s ON s.id = t.session;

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
  nullif(r.cost_source, 'none') AS cost_source, -- `config` (your own price), else `file` (from your `prices.json`), else `list` (the list price of its date), else `agent` (the agent's own figure).
  (SELECT turn FROM _stretches WHERE file = r.file AND session_id = r.session_id AND line <= r.line ORDER BY line DESC, position DESC LIMIT 1) AS turn, -- The turn, as in `turns.number`; 0 before the first.
  (SELECT agent FROM _sessions WHERE session_id = r.session_id) AS agent, -- The session's agent.
  (SELECT branch FROM _stretches WHERE file = r.file AND session_id = r.session_id AND line <= r.line ORDER BY line DESC, position DESC LIMIT 1) AS branch, -- The session's git branch at that point: the last that its transcript names, or that it switched to.
  r.agent_id, -- The sub-agent; NULL in the main conversation.
  r.lower_bound -- Whether its tokens, and so its cost, are known to be too low.
FROM _requests r WHERE r.output IS NOT NULL AND NOT r.copy;

-- Each commit that a session made with `git commit`, `cherry-pick` or `rebase --continue`. Those made by a script are not seen.
CREATE VIEW commits AS SELECT
  s.session_id, -- The session; for a sub-agent, the one that started it.
  m.time, -- When the call was made.
  m.sha, -- The hash as git printed it; NULL if it printed none.
  m.branch, -- The branch as git printed it, else the call's, unless it was made outside the session's checkout.
  m.subject, -- The first line of its message.
  m.turn, -- The turn, as in `turns.number`; 0 before the first.
  s.agent, -- The session's agent.
  m.ref, -- The call's ref in `tool_calls`.
  (SELECT f.path FROM _passages c JOIN _files f ON f.id = c.file WHERE c.id = m.call) AS path, -- The transcript.
  (SELECT line FROM _passages WHERE id = m.call) AS line, -- The line in that file.
  s.project, -- The session's project.
  m.command, -- What made it: `commit`, `cherry-pick` or `rebase`.
  m.cwd, -- The folder that it was made in, as in `shell_commands`.
  m.in_new_repository, -- Whether the session itself made that folder a repository, as it may to try something out.
  m.session_branch -- The call's `branch` in `tool_calls`. It differs from `branch` where the agent worked in another worktree.
FROM _commits m CROSS JOIN _sessions s ON s.id = m.session;

-- Each pull request that a session opened or was linked to, once for each session.
CREATE VIEW pull_requests AS SELECT
  s.session_id, -- The session; for a sub-agent, the one that started it.
  r.time, -- When it was opened or first linked.
  r.url, -- Its address.
  r.title, -- The title on the command that opened it.
  r.branch, -- Its branch: the one on the command, else that of the commit before it, else the session's.
  r.turn, -- The turn, as in `turns.number`; 0 before the first.
  s.agent, -- The session's agent.
  (SELECT path FROM _files WHERE id = r.file) || ':' || r.line AS ref, -- The call or the link.
  (SELECT path FROM _files WHERE id = r.file) AS path, -- The transcript.
  r.line, -- The line in that file.
  s.project -- The session's project.
FROM _pull_requests r JOIN _sessions s ON s.id = r.session;

-- Each time that an agent replaced the conversation so far with a summary.
CREATE VIEW compactions AS SELECT
  s.session_id, -- The session; for a sub-agent, the one that started it.
  c.time, -- When it happened.
  c.tokens_before, -- The size of the context before it, where the file says.
  (SELECT text FROM _passage_texts WHERE id = c.summary) AS summary, -- The summary, where the file has it in the clear. Search finds it.
  c.turn, -- The turn, as in `turns.number`; 0 before the first.
  s.agent, -- The session's agent.
  (SELECT path FROM _files WHERE id = c.file) || ':' || c.line AS ref, -- The line that tells of it.
  (SELECT path FROM _files WHERE id = c.file) AS path, -- The transcript.
  c.line, -- The line in that file.
  s.project -- The session's project.
FROM _compactions c JOIN _sessions s ON s.id = c.session;
