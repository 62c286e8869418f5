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
  number, -- Its rank: by sessions, counting twice those in which it was friction. What has relapsed comes first, and what was dismissed last.
  kind, -- Its commonest kind of friction, if two sessions have some; else `instruction`.
  words, -- The person's sentence that states it best; for a loop, the error.
  call, -- The command or MCP tool that was refused, stopped or repeated. Like `skill_key` and `tool`, it is given if half of the times share it.
  times, -- How often it came up.
  sessions, -- In how many sessions.
  friction, -- How many of the times are rows of `friction`.
  skill_key, -- The skill in use.
  tool, -- The tool.
  last_seen, -- The latest time.
  ref, -- Where `words` were said.
  refs, -- The ref of each time, newest first, as a JSON array.
  observation, -- The ref of the latest observation that cites it, or a passage that says it.
  theme_ref, -- Its own ref, the same for any period. `obs show` lists its occurrences, and `--from` takes it.
  nature, -- `complaint`, which could be a rule, or `routine`, which could be a skill or a command.
  state, -- `unlogged`, or by its observation: `logged`, `dismissed` (declined), `fixed` (actioned) or `relapsed` (it came up after that day).
  sessions_since_fix, -- If that observation is actioned, in how many sessions it came up after the day of the fix.
  corrections, -- How many of `friction` are corrections, which are judged by wording.
  resembles -- If it is unlogged, the ref of an observation with like words. This covers nothing.
);

-- `occurrences(since_time, until_time, project, agent, prompts)`: each time that something came up which an observation cites, however seldom. Its arguments are those of `themes()`. Inside `obs` only.
CREATE TABLE occurrences (
  observation, -- The observation's ref.
  theme_ref, -- The theme, as in `themes()`.
  session_id, -- The session.
  time, -- When it came up.
  words, -- The person's sentence; for a loop, the error.
  ref -- The prompt, or the row of `friction`.
);

-- The rules that hold here, read anew for each query. `rules(toml)` gives those of a draft. Inside `obs` only.
CREATE TABLE rules (
  name, -- Its heading in the file.
  says, -- What the agent and the reader are told.
  source, -- Where the prose is.
  since, -- The day that splits before from after.
  action, -- What the hook does about a breach: `count`, `remind` or `refuse`.
  triggered_by, -- `run`, `edit` or `stop`.
  condition, -- `instead`, `needs` or `text`; NULL for a plain ban.
  ref, -- `path:line`.
  path, -- Its file.
  line -- The line of its heading.
);

-- Each time that a rule could have been broken, replayed for each query. `rule_chances(toml, since_time, until_time, project, agent)` replays a draft, or only some sessions, which is quicker. Each argument may be NULL or left out. Inside `obs` only.
CREATE TABLE rule_chances (
  rule, -- The rule's name.
  session_id, -- The session; for a sub-agent, the one that started it.
  turn, -- The turn, as in `turns.number`; 0 before the first.
  time, -- When the call was made, or the turn ended.
  verdict, -- `kept`, `broken`, `asked` (by the person), `stopped` (by a hook) or `unknown`.
  detail, -- What was missing, or what matched.
  call_id, -- The call in `tool_calls`; NULL at the end of a turn.
  agent, -- The session's agent.
  agent_id, -- The sub-agent; NULL in the main conversation.
  ref, -- The ref in `messages` of the call, or of the turn's last reply.
  path, -- The transcript.
  line, -- The line in that file.
  project -- The repository that the session ran in.
);

-- `rule_effects(since_time, until_time, project, agent, day)`: each rule that has a `since`, before that day and from it on. With `day`, the other rules too, split at that one. It shows no cause. Each argument may be NULL or left out. Inside `obs` only.
CREATE TABLE rule_effects (
  rule, -- The rule's name.
  since, -- The first day of the second side.
  unit, -- What is counted: `chances` that were kept or broken, or for a plain ban, `sessions`.
  broken_before, -- How many were broken.
  chances_before, -- How many there were.
  sessions_before, -- In how many sessions.
  rate_before, -- The share that was broken, from 0 to 1.
  broken_after, -- As before.
  chances_after, -- As before.
  sessions_after, -- As before.
  rate_after, -- As before.
  change_low, -- The 95% interval, by session, of `rate_after - rate_before`; NULL with fewer than five sessions on a side.
  change_high, -- Its other end.
  summary -- All that in a line, or that there are too few to tell.
);
