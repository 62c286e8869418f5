-- Where and when the write ?1 was made.
SELECT file.path || ':' || f.line, f.time FROM _facts f JOIN _files file ON file.id = f.file WHERE f.id = ?1;
