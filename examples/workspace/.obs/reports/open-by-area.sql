SELECT area, count(*) AS open, min(date) AS oldest
FROM observations
WHERE status = 'open'
GROUP BY area
ORDER BY open DESC, area;
