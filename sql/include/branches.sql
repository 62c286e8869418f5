-- What shipped within `period`, and the branch that the work for it belongs to. It follows `sessions`.

main_branches(name) AS (VALUES ('main'), ('master'), ('develop'), ('trunk')),
-- Each commit with the folder that it was made in, which is NULL where that cannot be told.
placed_commits AS MATERIALIZED (
  SELECT *, folder IS NOT home AND instr(coalesce(folder, ''), home || '/') <> 1
      AND (folder GLOB '/tmp/*' OR folder GLOB '/private/*' OR folder GLOB '/var/folders/*') AS is_temporary,
    iif(folder IS home, NULL, repository_of(folder)) AS repository
  FROM (
    SELECT k.session_id, k.time, k.sha, k.branch, k.subject, k.ref, k.project, k.command, k.session_branch,
      k.in_new_repository, s.cwd AS home, k.cwd AS folder
    FROM period CROSS JOIN commits k ON k.time >= since_time AND k.time < until_time
    CROSS JOIN sessions s ON s.session_id = k.session_id
    WHERE (:project IS NULL OR k.project = :project) AND (:agent IS NULL OR k.agent = :agent)
  )
),
-- The commits, without those of a repository that the session set up to try something out. `elsewhere` names the
-- repository if it is not the session's own. A temporary one that is gone has only its folder's name.
period_commits AS MATERIALIZED (
  SELECT *, CASE
      WHEN repository IS NULL AND is_temporary THEN substr(folder, length(rtrim(folder, replace(folder, '/', ''))) + 1)
      WHEN repository <> project AND repository IS NOT repository_of(home) THEN repository
    END AS elsewhere
  FROM placed_commits
  WHERE folder IS home OR repository IS NOT NULL AND NOT is_temporary OR NOT in_new_repository
),
-- An agent that works in a worktree still names the branch that it started on, and only its commits show the real one.
-- These are each session's commits, as a JSON array of `[time, named branch, real branch]`.
session_commits AS MATERIALIZED (
  SELECT session_id, jsonb_group_array(jsonb_array(time, session_branch, branch)) AS commits,
    max(session_branch IS NOT branch) AS has_moved
  FROM period_commits WHERE branch IS NOT NULL AND elsewhere IS NULL
  GROUP BY session_id
),
-- `period_usage` with the real branch: that of the next commit under the same name, else of the last. Work on the main
-- branch goes to the next commit under any name, since a branch is often made only when there is something to commit.
period_branch_usage AS NOT MATERIALIZED (
  SELECT u.*, iif(w.commits IS NULL OR NOT w.has_moved AND u.branch NOT IN main_branches, u.branch, coalesce(
    (SELECT value ->> 2 FROM json_each(w.commits)
      WHERE (value ->> 1 IS u.branch OR u.branch IN main_branches) AND value ->> 0 >= u.time ORDER BY value ->> 0),
    (SELECT value ->> 2 FROM json_each(w.commits) WHERE value ->> 1 IS u.branch ORDER BY value ->> 0 DESC),
    u.branch
  )) AS work_branch
  FROM period_usage u LEFT JOIN session_commits w ON w.session_id = u.session_id
)
