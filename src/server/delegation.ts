import { AuthoringError } from "../agent/check.js";
import { allSkills } from "../agent/versions.js";
import type { Route } from "../bindings/routes.js";
import { ConfigError } from "../config/index.js";
import type { Deployment } from "../deployment/deployment.js";
import type { HostContext } from "../deployment/host-context.js";
import { storeCallerCredential } from "../engine/delegation/caller-credential.js";
import { exceedsEffect } from "../engine/delegation/delegate.js";
import type { PeerDependencies } from "../engine/ports.js";
import type { HostedPeer } from "../peers/hosted.js";
import { HopTokens } from "../peers/tokens.js";

/**
 * Connects an agent's engine to the deployment's peers, and to the `others` that this server hosts. Returns `undefined`
 * if the agent never calls one.
 */
export function setUpDelegation(context: HostContext, others: ReadonlyMap<string, HostedPeer> | undefined) {
  const { agent, deployment, addresses, signingKey, clock } = context;
  if (!agent.upstream && !allSkills(agent).some((skill) => skill.peers?.length)) return undefined;
  const { config, commits, secret, registry } = deployment;
  const issuer = () => config.delegation.issuer ?? addresses.publicUrl;
  const minter = () => ({ issuer: issuer(), agent: agent.name, key: signingKey() });
  const exchanging = new Set<string>();
  const hosted = new Map(others);
  const entrusting = { agent, clock, secret, exchanging };
  const forEngine: PeerDependencies = {
    registry: {
      counts: registry.counts,
      get: async (name, skill) => hosted.get(name)?.describe(skill) ?? registry.get(name),
      connect: (name) => hosted.get(name)?.connect() ?? registry.connect(name),
    },
    tokens: new HopTokens({ commits, minter, issuers: config.auth?.issuers ?? [] }),
    maxDepth: config.delegation.maxDepth,
    exchanging,
    storeCallerCredential: (task, session) => storeCallerCredential(entrusting, task, session),
  };
  // With OIDC discovery, a peer needs only this agent's URL to verify its tokens.
  const discoveryRoute: Route = {
    method: "GET",
    path: "/.well-known/openid-configuration",
    public: true,
    handle: () => ({ issuer: issuer(), jwks_uri: `${addresses.publicUrl}/.well-known/jwks.json` }),
  };
  /** Throws if a skill lists a peer that is unknown, or that has a higher effect class than the skill. */
  async function start(): Promise<void> {
    const known = new Map((await registry.list()).map(({ name, definition }) => [name, definition]));
    for (const [name, { auth }] of known) if (auth?.exchange) exchanging.add(name);
    // A peer that the operator has defined takes precedence over a hosted agent with its name.
    for (const name of known.keys()) hosted.delete(name);
    for (const { id, effect, peers = [] } of allSkills(agent)) {
      for (const name of peers) {
        const peerEffect = known.get(name)?.effect ?? hosted.get(name)?.effects[0];
        const listing = `Skill "${id}" lists the peer "${name}"`;
        if (!peerEffect)
          throw new AuthoringError(
            `${listing}. Put that under peers in the configuration, or use legate peers add, or serve an agent of that name too`,
          );
        if (exceedsEffect(peerEffect, effect))
          throw new AuthoringError(
            `${listing}, whose effect is ${peerEffect}. A skill with effect: "${effect}" cannot reach it`,
          );
      }
    }
  }
  return { forEngine, discoveryRoute, start };
}

/** Reports an unreadable key or certificate at startup. No peer is contacted, since it may not be up yet. */
export async function checkConfiguredPeers({ config, registry }: Deployment): Promise<void> {
  for (const [name, { registry: source }] of Object.entries(config.peers)) {
    if (source !== undefined && !Object.hasOwn(config.registry.sources, source))
      throw new ConfigError([{ path: ["peers", name, "registry"], message: "must be a name under registry.sources" }]);
    await registry.get(name);
  }
}
