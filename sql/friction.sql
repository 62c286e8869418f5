-- What you keep correcting, refusing or asking for, and how far each has been dealt with.
--
-- A complaint could become a rule, and a routine a skill or a command. What goes on after its fix comes first.
-- `obs show THEME` lists the times, and `obs new observation --from THEME` logs it. Declining that entry dismisses it.
-- @title Recurring friction
-- @needs transcripts
-- @param limit = 20 -- -1 lists them all.
-- @param prompts = 5000 -- How many of the latest prompts to read besides all friction; -1 reads them all.
-- @param dismissed = 0 -- 1 also lists the themes whose observation was declined.
-- @wants SELECT 1 WHERE :prompts < 0 OR NOT EXISTS (SELECT 1 FROM messages WHERE kind = 'prompt' AND agent_id IS NULL AND (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time) AND (:project IS NULL OR project = :project) LIMIT 1 OFFSET :prompts) -- only the latest prompts were read for instructions; `prompts=-1` reads them all
-- @max-rows :limit
-- @list {theme_ref} | {theme} | {summary}
-- Rows beyond the limit are only counted, so their refs are not worth shortening.
WITH found AS (
  SELECT *, :limit < 0 OR number <= :limit AS is_listed FROM themes(:since_time, :until_time, :project, :agent, :prompts)
  WHERE :dismissed OR state <> 'dismissed'
)
SELECT coalesce(t.call || ': ' || t.words, t.words) AS theme, t.kind, t.times, t.sessions, t.friction,
  t.skill_key AS skill, t.tool, t.last_seen, iif(is_listed, short_ref(t.ref), t.ref) AS ref,
  (SELECT group_concat(short_ref(value), ' ' ORDER BY key) FROM json_each(t.refs) WHERE is_listed AND key < 5) AS refs,
  o.id AS observation, o.status AS observation_status, o.ref AS observation_ref,
  concat_ws('; ',
    iif(t.state = 'relapsed', format('goes on after the fix %s', coalesce(o.id, o.ref)), NULL),
    concat_ws(', ', format('%s in %d session%s', t.nature, t.sessions, iif(t.sessions = 1, '', 's')),
      nullif(t.friction - t.corrections, 0) || iif(t.kind = 'loop', ' looped', ' stopped'),
      nullif(t.corrections, 0) || ' corrected'),
    t.skill_key,
    iif(t.state = 'relapsed', NULL, 'see ' || coalesce(o.id, o.ref) || ', ' || o.status),
    (SELECT 'perhaps ' || coalesce(id, ref) FROM observations WHERE ref = t.resembles)) AS summary,
  t.theme_ref, t.nature, t.state, t.sessions_since_fix, t.corrections, t.resembles AS resembles_ref
FROM found t LEFT JOIN observations o ON o.ref = t.observation
ORDER BY t.number;
