-- What you keep correcting, refusing or asking for, and whether an observation covers it.
--
-- A theme is friction that recurs in two sessions, or an instruction that you gave in three.
-- `obs show REF` prints the place, and `obs new observation --from REF` logs it.
-- @title Recurring friction
-- @needs transcripts
-- @param limit = 20 -- -1 lists them all.
-- @param prompts = 5000 -- How many of the latest prompts to read besides all friction; -1 reads them all.
-- @wants SELECT 1 WHERE :prompts < 0 OR NOT EXISTS (SELECT 1 FROM messages WHERE kind = 'prompt' AND agent_id IS NULL AND (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time) AND (:project IS NULL OR project = :project) LIMIT 1 OFFSET :prompts) -- only the latest prompts were read for instructions; `prompts=-1` reads them all
-- @max-rows :limit
-- @list {ref} | {theme} | {summary}
-- Rows beyond the limit are only counted, so their refs are not worth shortening.
WITH found AS (
  SELECT *, :limit < 0 OR number <= :limit AS is_listed FROM themes(:since_time, :until_time, :project, :agent, :prompts)
)
SELECT coalesce(t.call || ': ' || t.words, t.words, t.call, t.tool) AS theme, t.kind, t.times, t.sessions, t.friction,
  t.skill_key AS skill, t.tool, t.last_seen, iif(is_listed, short_ref(t.ref), t.ref) AS ref,
  (SELECT group_concat(short_ref(value), ' ' ORDER BY key) FROM json_each(t.refs) WHERE is_listed AND key < 5) AS refs,
  o.id AS observation, o.status AS observation_status, o.ref AS observation_ref,
  concat_ws('; ', format('%s, %d times in %d sessions', iif(t.kind = 'instruction' OR t.friction = t.times, t.kind, t.kind || ' or instruction'), t.times, t.sessions),
    t.skill_key,
    'see ' || coalesce(o.id, o.ref) || ', ' || o.status) AS summary
FROM found t LEFT JOIN observations o ON o.ref = t.observation
ORDER BY t.number;
