-- The prompts of the session ?1 up to that of the turn ?2, the latest first.
SELECT prompt FROM turns WHERE session_id = ?1 AND number <= ?2 AND prompt IS NOT NULL ORDER BY number DESC;
