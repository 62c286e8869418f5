-- Every edit with the lines that it added.
SELECT c.lines, e.fact, e.file, s.top, s.project, s.session_id, s.cwd, e.turn
FROM _edits e CROSS JOIN _changes c ON c.id = e.change CROSS JOIN _sessions s ON s.id = e.session
WHERE c.added > 0;
