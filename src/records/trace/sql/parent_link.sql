-- A trace's link to its parent, and where it led before.
SELECT path, parent_raw, parent_key, parent_line, parent_absence, parent_path FROM _traces
WHERE file = ? AND parent_raw IS NOT NULL
