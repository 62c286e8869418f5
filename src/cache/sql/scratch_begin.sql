-- Settings for loading the search index in bulk: gather many tokens before writing a segment, and do
-- not merge segments on the way.
BEGIN;
INSERT INTO _search (_search, rank) VALUES ('hashsize', 16777216), ('automerge', 0), ('crisismerge', 1000);
