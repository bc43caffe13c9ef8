/** The routes of the peer registry. Operators manage it, and callers and other Legate servers can search it. */
import { z } from "zod";
import type { Route } from "../bindings/routes.js";
import { flag } from "../config/values.js";
import { PeerError } from "../peers/errors.js";
import { PeerHealth } from "../peers/health.js";
import { listPeers, showPeer, summarizePeer } from "../peers/listing.js";
import type { Peer } from "../peers/peer-store.js";
import type { PeerRegistry } from "../peers/registry.js";
import { A2AError, permissionDenied } from "../protocol/errors.js";
import { actionRoutes, type OperatorRequest, readRoute } from "./operator.js";
import { parseRequest } from "./parse-request.js";

const term = z.string().min(1).max(256).optional();
const search = z.strictObject({
  skill: term,
  tag: term,
  mediaType: term,
  status: z.enum(["active", "quarantined", "revoked"]).optional(),
  health: flag.optional(),
});
const acceptance = z.strictObject({ change: term });

/** All tenants share the peers, so only the admins of a tenant that `mayManage` accepts can change them. */
export function peerRoutes(registry: PeerRegistry, mayManage: (tenant: string) => boolean): Route[] {
  const change = (apply: (request: OperatorRequest) => Promise<Peer>) => async (request: OperatorRequest) => {
    if (!mayManage(request.tenant))
      throw permissionDenied("Peers are shared by all tenants, and this tenant is not in registry.operators");
    return apply(request)
      .then((peer) => summarizePeer(registry, { peer }))
      .catch(rethrow);
  };
  const checks = new PeerHealth(registry);
  async function list({ query }: OperatorRequest) {
    const { health, ...filter } = parseRequest(search, query);
    // The health checks pin new cards themselves, without holding up the list.
    const peers = await listPeers(registry, filter, { pinning: !health }).catch(rethrow);
    if (!health) return { peers };
    return {
      peers: peers.map((peer) => (peer.status === "revoked" ? peer : { ...peer, health: checks.read(peer.name) })),
    };
  }

  return [
    readRoute("/peers", list, "peers"),
    readRoute("/peers/:id", ({ id }) => showPeer(registry, id).catch(rethrow), "peers"),
    ...actionRoutes<"peer">({
      "peer.verify": change(({ id }) => registry.refresh(id)),
      "peer.approve": change(({ id, session, body }) =>
        registry.approve(id, { ...parseRequest(acceptance, body), by: session }),
      ),
      "peer.revoke": change(({ id, session }) => registry.revoke(id, session)),
    }),
  ];
}

function rethrow(error: unknown): never {
  if (!(error instanceof PeerError)) throw error;
  const code =
    error.code === "UNKNOWN_PEER" ? "NOT_FOUND" : error.code === "PEER_UNREACHABLE" ? "UNAVAILABLE" : "CONFLICT";
  throw new A2AError(code, error.message, { metadata: { cause: error.code } });
}
