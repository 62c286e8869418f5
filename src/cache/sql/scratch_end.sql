-- A negative merge moves all segments to the top level, and does one page of merging them. Left at
-- level 0, they would all be merged at once by whichever small update came next.
INSERT INTO _search (_search, rank) VALUES ('merge', -1);
COMMIT;
