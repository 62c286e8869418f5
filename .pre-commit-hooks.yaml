# Both check the whole workspace: doubled ids and stale digests lie between files, and a commit
# that only deletes a parent can cause one.
- id: obs-check
  name: obs check
  description: Check observations, patterns, skills and traces. Builds obs with cargo.
  entry: obs check
  language: rust
  pass_filenames: false
  always_run: true
- id: obs-check-system
  name: obs check
  description: Check observations, patterns, skills and traces with the obs that is on the PATH.
  entry: obs check
  language: system
  pass_filenames: false
  always_run: true
