-- A request that records only its output has a cost only while a later sum of its file brings its input. This has
-- those of the session ?1 priced again for which that has changed.
UPDATE _requests AS r INDEXED BY _requests_unsettled SET cost = NULL, cost_source = NULL
WHERE session_id = ?1 AND input IS NULL AND output IS NOT NULL AND cost_source IS NOT NULL AND recorded_cost IS NULL
  AND (cost IS NOT NULL) <> EXISTS (
    SELECT 1 FROM _requests t INDEXED BY _requests_unsettled
    WHERE t.session_id = ?1 AND t.file = r.file AND t.line > r.line AND t.is_sum);
