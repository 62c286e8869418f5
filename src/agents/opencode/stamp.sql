-- Figures that change with the rows of a session in {table}. A part can change while its session's row does not,
-- and an undo deletes rows. octet_length() does not read the text. The remainder keeps the sum exact as a float.
SELECT count(*), total(time_updated % 1000000007), total(octet_length(data)) FROM {table} WHERE session_id = ?;
