import { bearer } from "../client/credentials/credentials.js";
import type { PeerDependencies } from "../engine/ports.js";
import type { Run } from "../engine/run/run.js";
import { hopId, readChain } from "../peers/chain.js";
import type { HopToken } from "../peers/mint.js";
import type { ConnectedPeer } from "../peers/registry.js";
import { TokenCache } from "../peers/token-cache.js";

/** A token is renewed this long before it expires. */
const RENEW_MS = 10_000;

/**
 * Returns credentials for a peer with `auth.mint`: tokens that name the task's owner and carry the skill's scopes.
 * Returns undefined for any other peer, whose client already sends its fixed credential.
 */
export function mintedCredentials(run: Run, connected: ConnectedPeer, extraScopes: readonly string[] = []) {
  const { auth, redelegate } = connected.peer.definition;
  if (!auth?.mint) return undefined;
  const { engine, secrets, skill, task } = run;
  const { tokens, maxDepth } = engine.peers as PeerDependencies;
  const { hops, via } = readChain([task.principal], {}, maxDepth);
  const chain = { hops: redelegate ? hops : 0, via: [...via, hopId(engine.publicUrl())] };
  const request = { principal: task.principal, scopes: [...skill.scopes, ...extraScopes], chain, task: task.id };
  const cache = new TokenCache<HopToken>(RENEW_MS);
  const issue = async () => {
    const token = (await tokens.issue(connected, request)) as HopToken;
    secrets.add(token.value);
    return token;
  };
  return bearer(async () => (await cache.get(issue)).value);
}
