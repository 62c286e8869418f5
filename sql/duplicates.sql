-- Open observations that restate each other, or repeat one that was actioned or declined.
--
-- similar() follows shared terms, so no entry is compared with all the others.
-- @title Duplicates
-- @param score = 0.3 -- The least TF-IDF cosine that counts.
-- @hide ref, other_ref
SELECT id, title, other_id, other_status, other_title, round(max(score), 2) AS score, ref, other_ref
FROM (
  SELECT iif(swap, other_id, id) AS id, iif(swap, other_title, title) AS title, iif(swap, other_ref, ref) AS ref,
    iif(swap, id, other_id) AS other_id, iif(swap, title, other_title) AS other_title, iif(swap, ref, other_ref) AS other_ref,
    other_status, score
  FROM (
    -- Two open entries find each other. Such a pair is listed once, with the later one first.
    SELECT o.id, o.title, o.ref, c.id AS other_id, c.status AS other_status, c.title AS other_title, c.ref AS other_ref, s.score,
      c.status = 'open' AND (coalesce(o.number, 0), o.ref) < (coalesce(c.number, 0), c.ref) AS swap
    FROM observations o CROSS JOIN similar(o.ref, :score + 0.0) s CROSS JOIN observations c ON c.ref = s.ref
    WHERE o.status = 'open' AND +c.status IN ('open', 'actioned', 'declined') AND c.ref <> o.ref
  )
)
GROUP BY ref, other_ref
ORDER BY score DESC, ref, other_ref;
