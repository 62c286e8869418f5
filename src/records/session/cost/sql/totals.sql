-- The last running total that each file of the session ?1 gives for each model. A fact's value is `MODEL\tDOLLARS`.
SELECT (SELECT path FROM _files WHERE id = file), file, max(line), substr(value, 1, instr(value, char(9)) - 1) AS model,
  CAST(substr(value, instr(value, char(9)) + 1) AS REAL)
FROM _facts INDEXED BY _facts_model_costs
WHERE session_id = ?1 AND kind = 'model-cost'
GROUP BY file, model;
