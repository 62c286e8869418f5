-- Sets `copy_of` for the records that have the number ?1 in the store ?2.
--
-- Logs hand out a number again, so only records that also share a title and a date are one entry.
-- The copy that counts is the one outside the archive, which is the one that people edit. Failing
-- that, it is the one that was closed first.
UPDATE _observations
SET copy_of = nullif(entry.counted, ref)
FROM (
  SELECT id, first_value(ref) OVER (
    PARTITION BY coalesce(title, ref), date
    ORDER BY archived, status IN ('open', 'parked'), closed_on NULLS LAST, path, line
  ) AS counted
  FROM _observations
  WHERE number = ?1 AND store = ?2
) AS entry
WHERE _observations.id = entry.id
