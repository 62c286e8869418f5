-- The identities in {table} that have copies.
SELECT key, scope FROM {table} WHERE key IS NOT NULL GROUP BY key, scope HAVING count(*) > 1
UNION ALL
SELECT r.key, r.scope FROM _facts alias CROSS JOIN {table} r ON r.key = alias.key WHERE alias.kind = 'alias';
