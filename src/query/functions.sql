-- The table-valued functions, for `obs schema`. No cache has these tables.

-- `search(text)`: the records that `obs search` finds, for joins. Inside `obs` only.
CREATE TABLE search (
  ref, -- The record.
  kind, -- `observation`, `pattern`, `skill`, `trace` or `transcript`.
  path, -- Its file.
  line, -- The line that matched.
  project, -- Its project.
  title, -- Its title.
  time, -- When it was made; for an observation, its date.
  snippet, -- The passage that matched.
  score, -- Higher is better.
  session_id, -- For a transcript, the session.
  role, -- For a transcript, who spoke the best passage.
  hits, -- For a transcript, how many of its passages matched.
  status -- Its status, if records of its kind have one.
);

-- `recall(text)`: the records that `obs recall` finds for a question, with any of its words. Inside `obs` only.
CREATE TABLE recall (
  ref, -- The record.
  kind, -- `observation`, `pattern`, `skill`, `trace` or `transcript`.
  path, -- Its file.
  line, -- The line that matched.
  project, -- Its project.
  title, -- Its title.
  time, -- When it was made; for an observation, its date.
  snippet, -- The passage that matched.
  score, -- Higher is better.
  session_id, -- For a transcript, the session.
  role, -- For a transcript, who spoke the best passage.
  hits, -- For a transcript, how many of its passages matched.
  status -- Its status, if records of its kind have one.
);

-- `similar(ref)` or `similar(ref, least_score)`: the observations that resemble one. Inside `obs` only.
CREATE TABLE similar (
  ref, -- The other observation.
  score -- TF-IDF cosine, from 0 to 1. From about 0.3, one often restates the other.
);

-- `themes(since_time, until_time, project, agent, prompts)`: what recurs in friction and in so many of the latest prompts. Each argument may be NULL, and the last ones left out. Inside `obs` only.
CREATE TABLE themes (
  number, -- Its rank: by sessions, counting twice those in which it was friction.
  kind, -- Its commonest kind of friction, if two sessions have some; else `instruction`.
  words, -- The person's most typical sentence.
  call, -- The command or MCP tool that was refused, stopped or repeated. Like `skill_key` and `tool`, it is given if half of the times share it.
  times, -- How often it came up.
  sessions, -- In how many sessions.
  friction, -- How many of the times are rows of `friction`.
  skill_key, -- The skill in use.
  tool, -- The tool.
  last_seen, -- The latest time.
  ref, -- Where `words` were said.
  refs, -- The ref of each time, newest first, as a JSON array.
  observation -- The ref of an observation that cites one of them, else of one that says the same.
);
