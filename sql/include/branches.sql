-- What shipped within `period`, and the branch that the work for it belongs to. It follows `sessions`.

main_branches(name) AS (VALUES ('main'), ('master'), ('develop'), ('trunk')),
-- The commits, without those of a repository that the session set up elsewhere to try something out.
period_commits AS NOT MATERIALIZED (
  SELECT k.* FROM period CROSS JOIN commits k ON k.time >= since_time AND k.time < until_time
  WHERE (:project IS NULL OR k.project = :project) AND (:agent IS NULL OR k.agent = :agent) AND NOT EXISTS (
    SELECT 1 FROM shell_commands made CROSS JOIN shell_commands init ON init.ref = made.ref
    WHERE made.ref = k.ref AND made.subcommand = 'commit' AND init.program = 'git' AND init.subcommand = 'init'
      AND made.cwd IS NOT (SELECT cwd FROM sessions WHERE session_id = k.session_id)
  )
),
-- An agent that works in a worktree still names the branch that it started on, and only its commits show the real one.
-- These are each session's commits, as a JSON array of `[time, named branch, real branch]`.
session_commits AS MATERIALIZED (
  SELECT session_id, jsonb_group_array(jsonb_array(time, named, branch)) AS commits
  FROM (
    SELECT k.session_id, k.time, k.branch, (SELECT branch FROM tool_calls WHERE ref = k.ref) AS named
    FROM period_commits k WHERE k.branch IS NOT NULL
  )
  GROUP BY session_id
),
-- `period_usage` with the real branch: that of the next commit under the same name, else of the last. Work on the main
-- branch goes to the next commit under any name, since a branch is often made only when there is something to commit.
period_branch_usage AS NOT MATERIALIZED (
  SELECT u.*, iif(w.commits IS NULL, u.branch, coalesce(
    (SELECT value ->> 2 FROM json_each(w.commits)
      WHERE (value ->> 1 IS u.branch OR u.branch IN main_branches) AND value ->> 0 >= u.time ORDER BY value ->> 0),
    (SELECT value ->> 2 FROM json_each(w.commits) WHERE value ->> 1 IS u.branch ORDER BY value ->> 0 DESC),
    u.branch
  )) AS work_branch
  FROM period_usage u LEFT JOIN session_commits w ON w.session_id = u.session_id
)
