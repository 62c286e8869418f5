-- Findings, latest first, with their triage and next step.
-- @title Findings
-- @needs SELECT 1 FROM findings -- no finding is recorded -- `obs new finding` writes one
-- @hide finding_type, next_step, finding, project
SELECT date(created_at, 'localtime') AS date, title, finding_type, triage, next_step, finding, project, ref
FROM findings
WHERE (:since_time IS NULL OR created_at >= :since_time) AND (:until_time IS NULL OR created_at < :until_time)
  AND (:project IS NULL OR project = :project)
ORDER BY created_at DESC, ref;
