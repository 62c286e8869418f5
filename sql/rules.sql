-- How often your agents broke each of your rules.
--
-- The rules are those of .obs/rules.toml, and of obs/rules.toml in your config folder.
-- The rate is broken ÷ (kept + broken). A plain ban has only a count. With no rules yet, it tries some common ones.
-- `--rules FILE` replays a draft in place of the saved rules.
-- @title Rules
-- @wants transcripts
-- @param rule = NULL -- Lists the breaches of this rule.
-- @param limit = 50 -- How many breaches; -1 lists them all.
-- @param sample = 0 -- Lists so many breaches of each rule, from different sessions where it can.
-- @once counted

-- @common
WITH common (name, says, keys) AS (VALUES
  ('no-forced-push', 'Never force a push.', 'run = ["git push --force|-f|+*"]' || char(10) || 'unless_asked = "force"'),
  ('no-skipped-hooks', 'Never skip git''s hooks.',
    'run = ["git commit --no-verify|-n", "git push|merge --no-verify"]' || char(10) || 'unless_asked = "no.verify|skip.*hook"'),
  ('no-hard-reset', 'Never discard work with a hard reset.', 'run = ["git reset --hard"]' || char(10) || 'unless_asked = "reset|discard"'),
  ('no-edited-lock-file', 'Change a lock file only through its package manager.',
    'edit = ["*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum"]')
),
offered AS MATERIALIZED (
  SELECT name, format('[%s]%ssays = "%s"%s%s', name, char(10), says, char(10), keys) AS toml
  FROM common WHERE NOT EXISTS (SELECT 1 FROM rules)
),
-- NULL stands for the saved rules.
draft AS (SELECT group_concat(toml, char(10)) AS toml FROM offered),
chances AS NOT MATERIALIZED (
  SELECT c.* FROM draft CROSS JOIN rule_chances(draft.toml, :since_time, :until_time, :project, :agent) c
  WHERE :rule IS NULL OR c.rule = CAST(:rule AS TEXT)
),
totals AS (
  SELECT rule, count(*) AS chances, sum(verdict = 'kept') AS kept, sum(verdict = 'broken') AS broken,
    sum(verdict = 'stopped') AS stopped, sum(verdict = 'asked') AS asked, sum(verdict = 'unknown') AS unknown,
    -- `time` and `ref` are those of the row with the maximum.
    max(iif(verdict = 'broken', coalesce(time, ''), NULL)), time, ref
  FROM chances GROUP BY rule
),
counted AS (
  SELECT r.name AS rule, r.says, r.action, r.since, r.condition, r.path, r.line,
    coalesce(t.chances, 0) AS chances, coalesce(t.kept, 0) AS kept, coalesce(t.broken, 0) AS broken,
    iif(r.condition IS NULL, NULL, 1.0 * t.broken / (t.kept + t.broken)) AS rate,
    coalesce(t.stopped, 0) AS stopped, coalesce(t.asked, 0) AS asked, coalesce(t.unknown, 0) AS unknown,
    iif(t.broken, t.time, NULL) AS latest, short_ref(iif(t.broken, t.ref, NULL)) AS ref
  FROM draft CROSS JOIN rules(draft.toml) r LEFT JOIN totals t ON t.rule = r.name
  WHERE :rule IS NULL OR r.name = CAST(:rule AS TEXT)
);

-- @section rules How they were kept
-- @wants SELECT 1 WHERE :rule IS NULL OR NOT EXISTS (SELECT 1 FROM rules) OR EXISTS (SELECT 1 FROM rules WHERE name = CAST(:rule AS TEXT)) -- there is no rule of that name
-- @hide rate, says, latest
-- @label percent rate
-- @label ref latest breach
SELECT rule, chances, kept, broken, round(rate, 2) AS rate, CAST(round(100 * rate) AS INTEGER) || '%' AS percent,
  stopped, asked, unknown, action, latest, ref, says
FROM counted WHERE NOT EXISTS (SELECT 1 FROM offered)
ORDER BY broken DESC, path, line;

-- @section effects Before and after (a 95% interval by session, which shows no cause)
-- @group {rule} | since {since} | {change}
-- @list {counts}
SELECT *, substr(summary, 1, instr(summary, '; ') - 1) AS counts, substr(summary, instr(summary, '; ') + 2) AS change
FROM rule_effects(:since_time, :until_time, :project, :agent) WHERE :rule IS NULL OR rule = CAST(:rule AS TEXT);

-- @section weeks By week
-- @show 0
-- The week of a rule's `since` has a row for each side of it.
SELECT c.rule, strftime('%G-W%V', c.time, 'localtime') AS week, coalesce(date(c.time, 'localtime') >= r.since, 0) AS is_after,
  sum(verdict = 'kept') AS kept, sum(verdict = 'broken') AS broken,
  iif(r.condition IS NULL, NULL, round(avg(verdict = 'broken'), 3)) AS rate
FROM chances c JOIN counted r ON r.rule = c.rule
WHERE verdict IN ('kept', 'broken') AND c.time IS NOT NULL
GROUP BY c.rule, week, is_after
ORDER BY c.rule, week, is_after;

-- @section unused Never had a chance
-- @list {rule} | {place} | {advice}
SELECT rule, path || ':' || line AS place,
  CASE
    WHEN coalesce(:since_time, :until_time, :project, :agent) IS NOT NULL THEN 'none in the sessions that were asked for'
    WHEN condition IS NULL THEN 'nothing matched: it was always kept, or its pattern is wrong'
    ELSE 'its pattern or its globs are probably wrong'
  END AS advice
FROM counted WHERE chances = 0 AND NOT EXISTS (SELECT 1 FROM offered) AND EXISTS (SELECT 1 FROM sessions WHERE agent IS NOT NULL)
ORDER BY path, line;

-- @section common No rules yet. Some common ones, on your own sessions
-- @hide toml
-- @label latest latest breach
SELECT c.rule, c.says, c.broken, c.asked, c.latest, c.ref, o.toml
FROM offered o JOIN counted c ON c.rule = o.name
ORDER BY c.broken DESC, c.line;

-- @section adopt To adopt one, put it in .obs/rules.toml (or obs/rules.toml in your config folder)
-- @list {text}
-- @code toml
SELECT line.value AS text
FROM (SELECT toml FROM offered o JOIN counted c ON c.rule = o.name ORDER BY c.broken DESC, c.line LIMIT 1),
  json_each('[' || replace(json_quote(toml || char(10) || 'action = "refuse"  # held by `obs hook`; without this line it is only counted'), '\n', '","') || ']') line
ORDER BY line.key;

-- @section sample A sample of the breaches
-- @list {rule} | {ref} | {detail} | after “{prompt:70}”
SELECT c.rule, short_ref(c.ref) AS ref, c.time, c.detail, t.prompt, c.session_id, c.turn, c.agent, c.project
FROM (
  SELECT *, row_number() OVER (PARTITION BY rule ORDER BY place_in_session, time DESC, ref) AS place
  FROM (
    SELECT *, row_number() OVER (PARTITION BY rule, session_id ORDER BY time DESC, ref) AS place_in_session
    FROM chances WHERE :sample > 0 AND verdict = 'broken'
  )
) c LEFT JOIN turns t ON t.session_id = c.session_id AND t.number = c.turn
WHERE c.place <= :sample
ORDER BY c.rule, c.place;

-- @section breaches Breaches, latest first
-- @max-rows :limit
-- @list {ref} | {time} | {detail} | after “{prompt:70}”
SELECT short_ref(c.ref) AS ref, c.time, c.detail, t.prompt, c.rule, c.session_id, c.turn, c.agent, c.project
FROM chances c LEFT JOIN turns t ON t.session_id = c.session_id AND t.number = c.turn
WHERE :rule IS NOT NULL AND c.verdict = 'broken'
ORDER BY c.time DESC, c.ref;
