-- What failed within `period`. It follows `sessions`.

period_failed_tests AS NOT MATERIALIZED (
  SELECT t.* FROM period CROSS JOIN failed_tests t
    ON time >= since_time AND time < until_time OR time IS NULL AND since_time || until_time = '9999~'
  WHERE (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
),
-- `period_errors`, and the tests whose failure a pipe hid.
period_failures AS NOT MATERIALIZED (
  SELECT ref, session_id, time, tool, project, signature, 0 AS piped FROM period_errors
  UNION ALL
  SELECT ref, session_id, time, tool, project, signature, 1 FROM period_failed_tests WHERE piped
)
