/**
 * Made only where tenants have quotas, since every send pays for them. They are on an expression so that no query is
 * planned with them but the counts in usage.ts, which repeat it.
 */
export const TENANT_INDEXES = `
  CREATE INDEX IF NOT EXISTS tasks_by_tenant ON tasks ((tenant || ''), agent, outcome);
  CREATE INDEX IF NOT EXISTS replies_by_tenant ON replies ((tenant || ''), agent);
`;
