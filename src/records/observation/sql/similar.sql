-- The observations that restate ?1 with a score of at least ?2, the closest first.
SELECT o.id, o.status, o.title, o.ref, round(s.score, 2) AS score
FROM similar(?1) s JOIN observations o USING (ref) WHERE s.score >= ?2 ORDER BY s.score DESC, o.ref
