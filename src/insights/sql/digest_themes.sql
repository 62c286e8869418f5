-- The themes that came up from the time ?1 and before ?2, in the project ?3 and with the agent ?4. A week alone shows
-- few repeats, so they are found over the month before it too.
SELECT theme_ref, nature, state, sessions, coalesce(call || ': ', '') || words AS words
FROM themes(datetime(?1, '-30 days'), ?2, ?3, ?4)
WHERE state <> 'dismissed' AND (?1 IS NULL OR last_seen >= ?1)
ORDER BY number;
