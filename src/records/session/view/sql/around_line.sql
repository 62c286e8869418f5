-- Parallel calls put a call far from its result, so the other half of the pair is always added.
-- This completes messages.sql.
p.file = ?1 AND (p.line = ?2 OR p.position BETWEEN ?3 - ?5 AND ?4 + ?5
  OR p.call_id IN (SELECT call_id FROM _passages WHERE file = ?1 AND line = ?2))
ORDER BY p.position
