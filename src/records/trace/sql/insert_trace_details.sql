-- The long columns of a trace.
INSERT INTO _trace_details (
  file, summary, authors, finding_type, finding, triage, next_step, fields
) VALUES (?, ?, ?, ?, ?, ?, ?, ?);
