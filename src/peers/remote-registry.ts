/** Reads a peer from another Legate server's registry, whose operators verify it and approve its changes. */
import { z } from "zod";
import type { Credentials } from "../client/credentials/credentials.js";
import { normalizeCard } from "../client/discovery/normalize.js";
import type { Egress } from "../egress/index.js";
import { getJson } from "../gate/identity/key-sets.js";
import type { SourceDefinition } from "./definition.js";
import { PeerError } from "./errors.js";
import { createNetwork, fixedCredentials, type PeerNetwork } from "./network.js";
import type { Pin } from "./pin.js";

const entry = z.object({
  status: z.enum(["active", "quarantined", "revoked"]),
  url: z.string().optional(),
  endpoint: z.url().optional(),
  origins: z.array(z.string()),
  signingKey: z.string().optional(),
  card: z.unknown().optional(),
  problem: z.string().optional(),
});

export class RemoteRegistry {
  private readonly network: PeerNetwork;
  private readonly credentials: Credentials | undefined;

  constructor(
    private readonly definition: SourceDefinition,
    egress: Egress,
  ) {
    this.network = createNetwork(egress, definition);
    this.credentials = fixedCredentials(definition.auth, this.network);
  }

  async fetchPin(name: string): Promise<Pin> {
    const address = `${this.definition.url}/_legate/peers/${name}`;
    const request = { operation: "GetTask", method: "GET", url: address, headers: {}, body: undefined } as const;
    const options = { headers: await this.credentials?.(request), timeout: 15_000, maxBytes: 2 ** 22 };
    const found = entry.parse(await getJson(this.network.transport(new URL(address).origin), address, options));
    const at = `in the registry at ${this.definition.url}`;
    if (found.status !== "active") {
      const code = found.status === "revoked" ? "PEER_REVOKED" : "PEER_QUARANTINED";
      throw new PeerError(code, `The peer ${name} is ${found.status} ${at}`);
    }
    if (found.problem !== undefined || !found.url)
      throw new PeerError("PEER_UNREACHABLE", `The peer ${name} could not be verified ${at}`);
    const { url, endpoint, signingKey: key, origins } = found;
    return { url, endpoint, card: normalizeCard(found.card), key, origins };
  }
}
