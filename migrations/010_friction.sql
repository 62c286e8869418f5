-- Where sessions went badly, and which skill was in use. Both tables are derived with the session.

-- The passages behind an event lie far apart, and themes() reads every event. So what they say is copied here.
CREATE TABLE _friction (
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  kind TEXT NOT NULL,
  time TEXT,
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  ref TEXT NOT NULL,
  skill_key TEXT,
  tool TEXT,
  target TEXT,
  signature TEXT,
  prompt INTEGER,             -- The passage that holds the person's words, unless they gave a reason.
  command TEXT,
  text TEXT,
  turn INTEGER,
  UNIQUE (session, number)
);

CREATE TABLE _skill_uses (
  session INTEGER NOT NULL,
  number INTEGER NOT NULL,
  fact INTEGER NOT NULL,
  turn INTEGER,
  skill_key TEXT NOT NULL,
  friction INTEGER NOT NULL,
  errors INTEGER NOT NULL,
  corrections INTEGER NOT NULL,
  PRIMARY KEY (session, number)
) WITHOUT ROWID;
-- The uses of one skill.
CREATE INDEX _skill_uses_key ON _skill_uses (skill_key);

-- Each time that the person stopped, refused or corrected the agent, or that it went in circles.
CREATE VIEW friction AS SELECT
  s.session_id, -- The session; for a sub-agent, the one that started it.
  f.time, -- When it happened.
  f.kind, -- `interrupt`, `rejection` (of a call), `correction` (a prompt that says that the agent did wrong or that its work fails, judged by wording, so a row can be wrong) or `loop` (one call failed the same way three times in a turn).
  f.skill_key, -- The skill in use, if any; see `skill_uses`.
  f.tool, -- The tool of the call that was refused, stopped or repeated.
  f.text, -- The person's words: the correction, or the reason that they gave, else their next prompt. NULL for a loop.
  f.command, -- That call's shell command, if it ran one.
  f.target AS file, -- The file that the call was to read or write.
  f.signature, -- For a loop, the error, as in `tool_errors`.
  (SELECT ref FROM _passages WHERE id = f.prompt) AS prompt_ref, -- Where `text` is a prompt, its ref in `turns`.
  s.agent, -- The session's agent.
  f.ref, -- The interruption, the refusal, the prompt or the third failure.
  (SELECT path FROM _files WHERE id = f.file) AS path, -- The transcript.
  f.line, -- The line in that file.
  s.project, -- The session's project.
  f.turn -- The turn, as in `turns.number`; 0 before the first.
FROM _friction f CROSS JOIN _sessions s ON s.id = f.session;

-- Each time that a transcript loads a skill. It is in use until another is loaded, or until the second prompt after it.
CREATE VIEW skill_uses AS SELECT
  s.session_id, -- The session; for a sub-agent, the one that started it.
  a.time, -- When it was loaded.
  u.skill_key, -- The skill's name in normal form.
  u.friction, -- The rows of `friction` while it was in use.
  u.errors, -- The calls that failed while it was in use, as in `tool_errors`.
  s.agent, -- The session's agent.
  (SELECT path FROM _files WHERE id = a.file) || ':' || a.line AS ref, -- The line that loads it.
  (SELECT path FROM _files WHERE id = a.file) AS path, -- The transcript.
  a.line, -- The line in that file.
  s.project, -- The session's project.
  u.turn, -- The turn, as in `turns.number`; 0 before the first.
  u.corrections -- How many of `friction` are corrections. They are judged by wording, and the other kinds are exact.
FROM _skill_uses u CROSS JOIN _sessions s ON s.id = u.session CROSS JOIN _facts a ON a.id = u.fact;
