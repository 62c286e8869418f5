-- The columns of an observation that few queries read.
INSERT INTO _observation_details (id, status_raw, resolution, parked_until, reference, rule, siblings_checked,
  session_context, issue_start, issue_length, improvement_start, improvement_length, principle_start,
  principle_length, fields)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
