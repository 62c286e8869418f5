-- Every skill beside its copies, which have drifted when their texts are not all the same.
SELECT
  name, path, project, skill_key, description, enabled, installed, user_invocable, allowed_tools, model,
  application_count, threshold, feedback_score, corrections, last_refined, hash, ref,
  count(*) OVER same_skill AS copies,
  min(hash) OVER same_skill <> max(hash) OVER same_skill AS drifted
FROM skills
WINDOW same_skill AS (PARTITION BY coalesce(skill_key, path))
ORDER BY skill_key, path
