-- Pattern logs: one row for each record of `.planning/patterns/*.jsonl`.
--
-- The views look up `path` and `project` in subqueries, which unlike a join cost nothing when those
-- columns are not asked for. A count by category or by skill then reads one index and no rows.

CREATE TABLE _patterns (
  id INTEGER PRIMARY KEY,
  file INTEGER NOT NULL,
  line INTEGER NOT NULL,
  -- The usual ref is a third as long as a short record, so only its index stores it.
  ref TEXT AS (coalesce(other_ref, '.planning/patterns/' || category || '.jsonl:' || line)),
  other_ref TEXT,
  category TEXT,
  time TEXT,
  session_id TEXT,
  intact INTEGER,             -- The checksum matches. NULL when there is none.
  feedback_type TEXT,         -- These two are set for feedback only.
  skill_key TEXT,
  data TEXT NOT NULL
);
-- Forgetting a file, or its unfinished last line.
CREATE INDEX _patterns_file ON _patterns (file, line);
-- Joins on ref.
CREATE INDEX _patterns_ref ON _patterns (ref);
-- Each category's view, periods within it, and corrections per skill.
CREATE INDEX _patterns_category ON _patterns (category, time, feedback_type, skill_key);
-- The mismatches of the integrity report.
CREATE INDEX _patterns_mismatch ON _patterns (id) WHERE intact = 0;
-- Merging a session, and listing its patterns.
CREATE INDEX _patterns_session ON _patterns (session_id, category) WHERE session_id IS NOT NULL;

-- Every record of every pattern log, enveloped or flat.
CREATE VIEW patterns AS SELECT
  p.ref, -- `path:line`, or `path:line.n` for the second and later record of a line.
  p.category, -- The envelope's, else the file's stem without a date.
  p.time, -- When it was recorded.
  p.session_id, -- The session that it names.
  p.data, -- JSON: the envelope's payload, else the whole record.
  CASE p.intact WHEN 1 THEN 'valid' WHEN 0 THEN 'mismatch' END AS checksum, -- `valid`, `mismatch`, or NULL when there is none.
  (SELECT path FROM _files WHERE id = p.file) AS path, -- The file.
  p.line, -- The line in that file.
  (SELECT project FROM _files WHERE id = p.file) AS project, -- The name of the repository that holds the file.
  p.intact -- `checksum` as 1, 0 or NULL. An index holds the rows with 0.
FROM _patterns p;

-- Commands that were recorded as patterns. Those that agents ran are in `tool_calls`.
CREATE VIEW commands AS SELECT
  p.ref, -- The same as in `patterns`.
  p.time, -- When it was recorded.
  p.data ->> 'command' AS command, -- The command.
  p.data ->> 'args' AS args, -- JSON: its arguments.
  p.data ->> 'context' AS context, -- JSON: where and why it ran.
  p.session_id, -- The session that it names.
  (SELECT path FROM _files WHERE id = p.file) AS path, -- The file.
  p.line, -- The line in that file.
  (SELECT project FROM _files WHERE id = p.file) AS project -- The name of the repository that holds the file.
FROM _patterns p WHERE p.category = 'commands';

-- Decisions: those that someone declared, and the verdicts of the promotion gate.
CREATE VIEW decisions AS SELECT
  p.ref, -- The same as in `patterns`.
  p.time, -- When it was recorded.
  p.data ->> 'decision' AS decision, -- Declared: the question.
  p.data ->> 'options' AS options, -- Declared, JSON: what there was to choose from.
  p.data ->> 'chosen' AS chosen, -- Declared: the choice.
  p.data ->> 'rationale' AS rationale, -- Declared: the reason for it.
  p.data ->> 'approved' AS approved, -- Gate: whether the candidate passed.
  p.data ->> 'reasoning' AS reasoning, -- Gate, JSON: a sentence for each threshold.
  p.data ->> 'evidence' AS evidence, -- Gate, JSON: the measurements and thresholds.
  p.data ->> 'candidateToolName' AS candidate_tool_name, -- Gate: the candidate's tool.
  p.data ->> 'candidateInputHash' AS candidate_input_hash, -- Gate: the hash of the candidate's input.
  p.session_id, -- The session that it names.
  (SELECT path FROM _files WHERE id = p.file) AS path, -- The file.
  p.line, -- The line in that file.
  (SELECT project FROM _files WHERE id = p.file) AS project -- The name of the repository that holds the file.
FROM _patterns p WHERE p.category = 'decisions';

-- Feedback: from users about skills, the outcomes of operations, and drift checks.
CREATE VIEW feedback AS SELECT
  p.ref, -- The same as in `patterns`.
  p.time, -- When it was recorded.
  p.feedback_type AS type, -- From a user: `correction`, `override` or `rating`.
  p.data ->> 'skillName' AS skill_name, -- The skill, as written.
  p.skill_key, -- The normal form of its name, for joins.
  p.session_id, -- The session that it names.
  p.data ->> 'id' AS id, -- The writer's own id for the record.
  p.data ->> 'original' AS original, -- A correction: what the agent produced.
  p.data ->> 'corrected' AS corrected, -- A correction: what the user made of it.
  p.data ->> 'diff' AS diff, -- A correction, JSON: the pieces kept, added and removed.
  p.data ->> 'sourceCandidateId' AS source_candidate_id, -- A correction: the quarantined candidate that it came from.
  p.data ->> 'rejected' AS rejected, -- An override: whether the suggestion was rejected.
  p.data ->> 'reason' AS reason, -- An override: why.
  p.data ->> 'score' AS score, -- A rating, from 1 to 5.
  p.data ->> 'operationId' AS operation_id, -- The operation that ran or was checked.
  p.data ->> 'status' AS status, -- An outcome: `success`, `failure`, `timeout` or `error`.
  p.data ->> 'exitCode' AS exit_code, -- An outcome: the exit code.
  p.data ->> 'durationMs' AS duration_ms, -- An outcome: how many milliseconds it took.
  p.data ->> 'stdoutHash' AS stdout_hash, -- An outcome: the hash of its output.
  p.data ->> 'error' AS error, -- An outcome: the error message.
  p.data ->> 'matched' AS matched, -- A drift check: whether the output was as expected.
  p.data ->> 'actualHash' AS actual_hash, -- A drift check: the hash found.
  p.data ->> 'expectedHash' AS expected_hash, -- A drift check: the hash expected.
  p.data ->> 'consecutiveMismatches' AS consecutive_mismatches, -- A drift check: how many failed in a row.
  (SELECT path FROM _files WHERE id = p.file) AS path, -- The file.
  p.line, -- The line in that file.
  (SELECT project FROM _files WHERE id = p.file) AS project -- The name of the repository that holds the file.
FROM _patterns p WHERE p.category = 'feedback';

-- Events that skills send each other.
CREATE VIEW events AS SELECT
  p.ref, -- The same as in `patterns`.
  p.time, -- When it was recorded.
  p.data ->> 'event_name' AS event_name, -- Two words joined by a colon, such as `lint:complete`.
  p.data ->> 'emitted_by' AS emitted_by, -- The skill that sent it.
  p.data ->> 'status' AS status, -- `pending`, `consumed` or `expired`, as the file has it.
  datetime(p.data ->> 'emitted_at') AS emitted_at, -- When it was sent.
  p.data ->> 'consumed_by' AS consumed_by, -- The skill that took it.
  datetime(p.data ->> 'consumed_at') AS consumed_at, -- When it was taken.
  coalesce(p.data ->> 'ttl_hours', 24) AS ttl_hours, -- For how many hours it may stay pending.
  p.session_id, -- The session that it names.
  (SELECT path FROM _files WHERE id = p.file) AS path, -- The file.
  p.line, -- The line in that file.
  (SELECT project FROM _files WHERE id = p.file) AS project -- The name of the repository that holds the file.
FROM _patterns p WHERE p.category = 'events';
