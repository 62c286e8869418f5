-- FTS5 merges a level all at once when small updates have filled the one below, which for the segments
-- of a build would stall one edit for seconds. A negative merge moves all segments to a new top level
-- and only begins to merge them; later updates go on with that, a little each. It moves them only if
-- they lie on several levels, so a row that comes and goes makes each further round count.
INSERT INTO _search (_search, rank) VALUES ('merge', -1);

INSERT INTO _search (rowid, body) VALUES (-1, 'x');
INSERT INTO _search (_search, rowid, body) VALUES ('delete', -1, 'x');
INSERT INTO _search (_search, rank) VALUES ('merge', -1);

INSERT INTO _search (rowid, body) VALUES (-1, 'x');
INSERT INTO _search (_search, rowid, body) VALUES ('delete', -1, 'x');
INSERT INTO _search (_search, rank) VALUES ('merge', -1);
COMMIT;
