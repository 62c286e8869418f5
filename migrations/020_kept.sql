-- The forgotten sessions that a kept copy holds. They have no other rows from it, and `obs keep` deletes it.
CREATE TABLE _forgotten (
  file INTEGER NOT NULL,
  session_id TEXT NOT NULL,
  agent TEXT NOT NULL,
  PRIMARY KEY (file, session_id)
) WITHOUT ROWID;
