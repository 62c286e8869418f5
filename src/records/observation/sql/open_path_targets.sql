-- The paths that unresolved observations are about.
SELECT o.path, o.ref, o.store, o.dialect = 'schema', t.line, t.target
FROM _observations o JOIN _observation_targets t USING (ref)
WHERE t.kind = 'path' AND o.status IN ('open', 'parked') ORDER BY o.path, t.line, t.target
