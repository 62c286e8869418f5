-- The latest 500 decisions: those that someone declared, and the promotion gate's verdicts.
-- @title Decisions
-- @needs SELECT 1 FROM decisions -- no decision is recorded -- `obs record decisions` adds one
-- @param limit = 500 -- -1 lists them all.
-- @max-rows :limit
-- @hide ref, project
SELECT time,
  coalesce(decision, 'Promote ' || candidate_tool_name) AS decision,
  coalesce(chosen, CASE approved WHEN 1 THEN 'approved' WHEN 0 THEN 'rejected' END) AS chosen,
  coalesce(
    rationale,
    iif(json_valid(reasoning), (SELECT group_concat(value, '; ' ORDER BY key) FROM json_each(reasoning)), reasoning)
  ) AS rationale,
  project, ref
FROM decisions
WHERE (:since_time IS NULL OR time >= :since_time) AND (:until_time IS NULL OR time < :until_time)
  AND (:project IS NULL OR project = :project)
ORDER BY time DESC, ref;
