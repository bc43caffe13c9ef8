/**
 * Created only if tenants have quotas, since they slow every send. They index an expression so that the planner uses
 * them only for the counts in usage.ts, which repeat that expression.
 */
export const TENANT_INDEXES = `
  CREATE INDEX IF NOT EXISTS tasks_by_tenant ON tasks ((tenant || ''), agent, outcome);
  CREATE INDEX IF NOT EXISTS replies_by_tenant ON replies ((tenant || ''), agent);
`;
