-- Each observation, with all its text.
SELECT ref, status, closed_on, project, date, number, coalesce(fields, ''), coalesce(body, '') FROM observations
WHERE copy_of IS NULL;
