-- A skill's corrections, latest first.
SELECT time, original, corrected, ref FROM feedback WHERE type = 'correction' AND skill_key = ?
ORDER BY time DESC, ref
