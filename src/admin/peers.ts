/** The registry, for operators, for callers who search it, and for other Legates that take it as their source. */
import { z } from "zod";
import type { Route, RouteRequest } from "../bindings/routes.js";
import { requireScopes } from "../gate/scopes.js";
import { PeerError } from "../peers/errors.js";
import { listPeers, showPeer, summaryOf } from "../peers/listing.js";
import type { Peer } from "../peers/records.js";
import type { Registry } from "../peers/registry.js";
import { A2AError } from "../protocol/errors.js";
import { parsed } from "./body.js";

const term = z.string().min(1).max(256).optional();
const search = z.strictObject({
  skill: term,
  tag: term,
  mediaType: term,
  status: z.enum(["active", "quarantined", "revoked"]).optional(),
});
const acceptance = z.strictObject({ change: term });

type Handle<Result> = (registry: Registry, name: string, request: RouteRequest) => Promise<Result>;

/** Peers serve every tenant, so only the admins of the tenants that `operates` names may change how one stands. */
export function peerRoutes(registry: Registry, operates: (tenant: string) => boolean): Route[] {
  const route = (method: "GET" | "POST", path: string, handle: Handle<unknown>): Route => ({
    method,
    path: `/_legate/peers${path}`,
    async handle(request: RouteRequest) {
      const { caller } = request.session;
      const reads = method === "GET";
      if (!(reads && ["legate.view", "legate.admin"].some((scope) => caller.scopes.includes(scope))))
        requireScopes(caller, [reads ? "legate.peers" : "legate.admin"]);
      if (!reads && !operates(caller.tenant))
        throw new A2AError("PERMISSION_DENIED", "Peers serve every tenant. This one is not in registry.operators");
      return handle(registry, request.params.name ?? "", request).catch(refuse);
    },
  });
  const change = (path: string, make: Handle<Peer>) =>
    route("POST", `/:name/${path}`, async (peers, name, request) =>
      summaryOf(peers, { peer: await make(peers, name, request) }),
    );

  return [
    route("GET", "", async (peers, _, { query }) => ({ peers: await listPeers(peers, parsed(search, query)) })),
    route("GET", "/:name", showPeer),
    change("verify", (peers, name) => peers.refresh(name)),
    change("approve", (peers, name, { session, body }) =>
      peers.approve(name, { ...parsed(acceptance, body), by: session }),
    ),
    change("revoke", (peers, name, { session }) => peers.revoke(name, session)),
  ];
}

function refuse(error: unknown): never {
  if (!(error instanceof PeerError)) throw error;
  const code =
    error.code === "UNKNOWN_PEER" ? "NOT_FOUND" : error.code === "PEER_UNREACHABLE" ? "UNAVAILABLE" : "CONFLICT";
  throw new A2AError(code, error.message, { metadata: { cause: error.code } });
}
