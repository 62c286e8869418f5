-- The nearest line at or after `?2` that has passages: its session, and their first and last position.
SELECT session_id, min(position), max(position) FROM _passages
WHERE file = ?1 AND line >= ?2 AND session_id IS NOT NULL GROUP BY line ORDER BY line LIMIT 1
