import type { Config } from "../config/index.js";
import { DEFAULT_TENANT } from "../gate/identity/sessions.js";

/**
 * Matches the tenants that operate the whole deployment: they manage the peers, and read the audit records that belong
 * to no tenant. These are `registry.operators`, or else the only tenant that `auth` can produce.
 */
export function matchOperatorTenants({ auth, registry: { operators } }: Config): (tenant: string) => boolean {
  if (operators) return (tenant) => operators.includes(tenant);
  const { issuers = [], apiKeys = [], basic = [], certificates = [], authenticate } = auth ?? {};
  if (authenticate || issuers.some(({ tenantClaim, tenants }) => tenantClaim && !tenants)) return () => false;
  const tenants = [...issuers, ...apiKeys, ...basic, ...certificates].flatMap(
    (grant) => ("tenants" in grant && grant.tenants) || (grant.tenant ?? DEFAULT_TENANT),
  );
  const [only = DEFAULT_TENANT, ...others] = new Set(tenants);
  return (tenant) => others.length === 0 && tenant === only;
}
