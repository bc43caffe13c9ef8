import { peerRoutes } from "../../admin/peers.js";
import type { Agent } from "../../agent/agent.js";
import { AuthoringError } from "../../agent/check.js";
import { allSkills } from "../../agent/versions.js";
import type { Route } from "../../bindings/routes.js";
import { type Config, ConfigError } from "../../config/index.js";
import { holdRegistry, registryOf } from "../../deployment/registry.js";
import { entrust } from "../../engine/delegation/authority.js";
import { exceeds } from "../../engine/delegation/delegate.js";
import type { PeerHooks } from "../../engine/ports.js";
import { DEFAULT_TENANT } from "../../gate/identity/sessions.js";
import type { Registry } from "../../peers/registry.js";
import { HopTokens } from "../../peers/tokens.js";
import type { Feature, Site } from "../feature.js";

export function peersFeature({ agent, deployment, addresses, guard, clock }: Site): Feature {
  const { config, commits, secret } = deployment;
  const registry = registryOf(deployment);
  const issuer = () => config.delegation.issuer ?? addresses.publicUrl;
  const minter = () => ({ issuer: issuer(), agent: agent.name, key: guard.signingKey() });
  const exchanging = new Set<string>();
  const entrusting = { agent, clock, secret, exchanging };
  const peers: PeerHooks = {
    registry,
    tokens: new HopTokens({ commits, minter, issuers: config.auth?.issuers ?? [] }),
    maxDepth: config.delegation.maxDepth,
    exchanging,
    entrust: (task, session) => entrust(entrusting, task, session),
  };
  // With this, the next hop needs only this agent's URL to trust its tokens.
  const metadata: Route = {
    method: "GET",
    path: "/.well-known/openid-configuration",
    public: true,
    handle: () => ({ issuer: issuer(), jwks_uri: `${addresses.publicUrl}/.well-known/jwks.json` }),
  };
  const delegates = agent.fronts !== undefined || allSkills(agent).some((skill) => skill.peers?.length);
  return {
    provides: delegates ? { peers } : {},
    routes: () => [...peerRoutes(registry, operatorsOf(config)), ...(delegates ? [metadata] : [])],
    async start() {
      await checkConfigured(config, registry);
      if (delegates) await checkListed(agent, peers);
    },
    stop: holdRegistry(deployment),
  };
}

/** A key file or a certificate that cannot be read is found now. No peer is contacted: it may not be up yet. */
async function checkConfigured({ peers, registry: { sources } }: Config, registry: Registry): Promise<void> {
  for (const [name, { registry: source }] of Object.entries(peers)) {
    if (source !== undefined && !Object.hasOwn(sources, source))
      throw new ConfigError([{ path: ["peers", name, "registry"], message: "must be a name under registry.sources" }]);
    await registry.get(name);
  }
}

async function checkListed(agent: Agent, { registry, exchanging }: PeerHooks): Promise<void> {
  const known = new Map((await registry.list()).map(({ name, definition }) => [name, definition]));
  for (const [name, { auth }] of known) if (auth?.exchange) exchanging.add(name);
  for (const { id, effect, peers = [] } of allSkills(agent)) {
    for (const name of peers) {
      const peer = known.get(name);
      const listing = `Skill "${id}" lists the peer "${name}"`;
      if (!peer)
        throw new AuthoringError(`${listing}. Put that under peers in the configuration, or use legate peers add`);
      if (exceeds(peer.effect, effect))
        throw new AuthoringError(
          `${listing}, whose effect is ${peer.effect}. A skill with effect: "${effect}" cannot reach it`,
        );
    }
  }
}

/** Unless the operators are named, a deployment's admins count only where it can have no more than one tenant. */
function operatorsOf({ auth, registry: { operators } }: Config): (tenant: string) => boolean {
  if (operators) return (tenant) => operators.includes(tenant);
  const { issuers = [], apiKeys = [], basic = [], certificates = [], authenticate } = auth ?? {};
  if (authenticate || issuers.some(({ tenantClaim, tenants }) => tenantClaim && !tenants)) return () => false;
  const named = [...issuers, ...apiKeys, ...basic, ...certificates].flatMap(
    (grant) => ("tenants" in grant && grant.tenants) || (grant.tenant ?? DEFAULT_TENANT),
  );
  const [only = DEFAULT_TENANT, ...others] = new Set(named);
  return (tenant) => others.length === 0 && tenant === only;
}
