/** Loads and stores peers. A configured peer has its definition in the configuration, and its status in the store. */
import sql, { empty } from "sql-template-tag";
import type { Secret } from "../keys/secret.js";
import type { AuditRecord } from "../store/audit-record.js";
import type { Write } from "../store/database.js";
import type { Storage } from "../store/store.js";
import { PEER_NAME, type PeerDefinition } from "./definition.js";
import { PeerError } from "./errors.js";
import type { CardChange, Pin } from "./pin.js";

export interface Peer {
  name: string;
  /** 0 for a configured peer that has no stored row yet. */
  version: number;
  /** `server` is another agent of this server, which is never stored. */
  source: "configuration" | "command" | "server";
  definition: PeerDefinition;
  status: "active" | "quarantined" | "revoked";
  /** Absent until its card is first verified. */
  pin?: Pin | undefined;
  change?: CardChange | undefined;
}

export type PinnedPeer = Peer & { pin: Pin };

/** The new state of a peer, and the audit records and other writes to commit with it. */
export interface PeerUpdate {
  peer?: Peer | undefined;
  audit: AuditRecord[];
  changes?: Write;
}

type PeerRow = { name: string; version: number; sealed: string };

export class PeerStore {
  constructor(
    private readonly storage: Storage & { secret: Secret },
    private readonly configured: Record<string, PeerDefinition>,
  ) {}

  async all(): Promise<Peer[]> {
    const rows = new Map((await this.readRows()).map((row) => [row.name, row]));
    const names = [...new Set([...Object.keys(this.configured), ...rows.keys()])].sort();
    return names.map((name) => this.toPeer(name, rows.get(name))).filter((peer) => this.isListed(peer));
  }

  async get(name: string): Promise<Peer> {
    const peer = await this.find(name);
    if (this.isListed(peer)) return peer;
    const advice = "Put it under peers in the configuration, or use legate peers add";
    throw new PeerError("UNKNOWN_PEER", `There is no peer ${JSON.stringify(name.slice(0, 64))}. ${advice}`);
  }

  /** Also returns a peer that was removed from the configuration. Its pin and revocation apply if it is added back. */
  async find(name: string): Promise<Peer | undefined> {
    const [row] = PEER_NAME.test(name) ? await this.readRows(name) : [];
    return this.toPeer(name, row);
  }

  /** Returns false, and commits nothing, if another process has changed the peer since it was read. */
  async commit({ peer, audit, changes = [] }: PeerUpdate): Promise<boolean> {
    return !(await this.storage.commits.commit([...(peer ? this.toWrite(peer) : []), ...changes], audit));
  }

  /** Applies a change to the stored peer, and retries on a write conflict. */
  async update(name: string, change: (peer: Peer) => PeerUpdate): Promise<Peer> {
    for (;;) {
      const peer = await this.get(name);
      const update = change(peer);
      if (await this.commit(update)) return update.peer ? { ...update.peer, version: peer.version + 1 } : peer;
    }
  }

  private isListed(peer: Peer | undefined): peer is Peer {
    return peer !== undefined && (peer.source === "command" || Object.hasOwn(this.configured, peer.name));
  }

  private toPeer(name: string, row: PeerRow | undefined): Peer | undefined {
    const stored = row && (JSON.parse(this.storage.secret.openTrusted(row.sealed, sealContext(row))) as Peer);
    const definition = Object.hasOwn(this.configured, name) && this.configured[name];
    if (!definition) return stored;
    return { name, version: 0, status: "active", ...stored, source: "configuration", definition };
  }

  private readRows(name?: string): Promise<PeerRow[]> {
    const where = name === undefined ? empty : sql`WHERE name = ${name}`;
    return this.storage.database.read<PeerRow>(sql`SELECT name, version, sealed FROM peers ${where} ORDER BY name`);
  }

  /** Writes the peer's next version. The commit fails unless the stored row still has the version that was read. */
  private toWrite(peer: Peer): Write {
    const { name } = peer;
    const version = peer.version + 1;
    // Credentials from the configuration are not copied to the store.
    const definition =
      peer.source === "command" ? peer.definition : { ...peer.definition, auth: undefined, cardAuth: undefined };
    const json = JSON.stringify({ ...peer, version, definition });
    const sealed = this.storage.secret.seal(json, sealContext({ name, version }));
    const query =
      version === 1
        ? sql`INSERT INTO peers VALUES (${name}, 1, ${sealed}) ON CONFLICT DO NOTHING`
        : sql`UPDATE peers SET version = ${version}, sealed = ${sealed} WHERE name = ${name} AND version = ${version - 1}`;
    return [{ query, required: true }];
  }
}

const sealContext = ({ name, version }: Pick<PeerRow, "name" | "version">) => `peer ${name} ${version}`;
