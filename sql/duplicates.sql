-- Groups of open observations that restate each other, or repeat one that was actioned or declined.
--
-- An open entry has one row, with the earlier or closed entry that is most like it. Following such links
-- without end would join unrelated entries, so every member of a group has to resemble its first entry.
-- similar() follows shared terms, so no entry is compared with all the others.
-- @title Duplicates
-- @param score = 0.3 -- The least TF-IDF cosine that counts.
-- @needs observations
-- @list group {group_number} | {id} | {title} | like {other_id} ({other_status}, {score}): {other_title}
WITH found AS (
  SELECT o.ref, c.ref AS other_ref, s.score,
    c.status = 'open' AND (coalesce(o.number, 0), o.ref) < (coalesce(c.number, 0), c.ref) AS is_earlier
  FROM observations o CROSS JOIN similar(o.ref, :score + 0.0) s CROSS JOIN observations c ON c.ref = s.ref
  WHERE o.status = 'open' AND +c.status IN ('open', 'actioned', 'declined') AND o.copy_of IS NULL AND c.copy_of IS NULL
    AND (:project IS NULL OR o.project = :project AND c.project = :project)
),
-- Two open entries find each other. Each pair is kept once, and points back in time, so links form no cycle.
pairs AS MATERIALIZED (
  SELECT iif(is_earlier, other_ref, ref) AS later, iif(is_earlier, ref, other_ref) AS earlier, max(score) AS score
  FROM found
  GROUP BY later, earlier
),
best_earlier AS MATERIALIZED (
  SELECT later AS ref, earlier AS other_ref, score
  FROM (SELECT *, row_number() OVER (PARTITION BY later ORDER BY score DESC, earlier) AS place FROM pairs)
  WHERE place = 1
),
-- An open entry that those links leave out is listed with its best neighbour, which is a later one.
best_later AS (
  SELECT earlier, later, score
  FROM (
    SELECT *, row_number() OVER (PARTITION BY earlier ORDER BY score DESC, later) AS place
    FROM pairs
    WHERE earlier NOT IN (SELECT ref FROM best_earlier UNION SELECT other_ref FROM best_earlier)
  )
  WHERE place = 1 AND EXISTS (SELECT 1 FROM observations WHERE ref = earlier AND +status = 'open')
),
links AS MATERIALIZED (SELECT * FROM best_earlier UNION ALL SELECT * FROM best_later),
-- An entry joins the group of its neighbour if it resembles that group's first entry. If not, the
-- neighbour is the first entry of another group.
members(ref, other_ref, score, group_ref) AS (
  SELECT ref, other_ref, score, other_ref FROM links WHERE other_ref NOT IN (SELECT ref FROM links)
  UNION ALL
  SELECT l.ref, l.other_ref, l.score,
    iif(l.ref || char(10) || m.group_ref IN (SELECT later || char(10) || earlier FROM pairs), m.group_ref, m.ref)
  FROM members m JOIN links l ON l.other_ref = m.ref
),
measured AS (
  SELECT *, max(score) OVER same_group AS best_score, 1 + count(*) OVER same_group AS group_size
  FROM members
  WINDOW same_group AS (PARTITION BY group_ref)
)
SELECT o.id, o.title, c.id AS other_id, c.status AS other_status, c.title AS other_title, round(m.score, 2) AS score,
  m.ref, m.other_ref, dense_rank() OVER (ORDER BY best_score DESC, group_ref) AS group_number, group_size, group_ref
FROM measured m CROSS JOIN observations o ON o.ref = m.ref CROSS JOIN observations c ON c.ref = m.other_ref
ORDER BY group_number, m.score DESC, m.ref;
