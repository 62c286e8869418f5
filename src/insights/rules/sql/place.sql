-- Where the passage ?1 stands.
SELECT p.time, p.call_id, p.agent_id, p.ref, f.path, p.line FROM _passages p CROSS JOIN _files f ON f.id = p.file WHERE p.id = ?1;
