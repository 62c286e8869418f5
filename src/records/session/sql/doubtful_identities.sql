-- The identities in {table} whose copies may change with the lines of the file ?1 from ?2 on.
SELECT key, scope FROM {table} r
WHERE file = ?1 AND line >= ?2 AND (shared
  OR EXISTS (SELECT 1 FROM {table} twin WHERE twin.key = r.key AND twin.scope = r.scope AND twin.id <> r.id)
  OR EXISTS (SELECT 1 FROM _facts alias WHERE alias.kind = 'alias' AND alias.key = r.key))
UNION ALL
SELECT r.key, r.scope FROM _facts alias CROSS JOIN {table} r ON r.key = alias.key
WHERE alias.file = ?1 AND alias.line >= ?2 AND +alias.kind = 'alias';
