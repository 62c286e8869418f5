-- Copies are shown too: a fork's conversation includes what it was forked from.
-- A condition from one of the files beside this one completes the statement.
SELECT p.ref, p.line, p.time, p.role, p.kind, p.agent_id, p.call_id, p.tool, t.command, p.is_error, t.text
FROM _passages p JOIN _passage_texts t USING (id) WHERE p.role IS NOT NULL AND NOT p.superseded AND
