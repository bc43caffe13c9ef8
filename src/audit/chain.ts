import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Secret } from "../keys/secret.js";
import type { AuditRecord, Principal, Recorder } from "../store/audit-record.js";
import type { Change, Statement } from "../store/database.js";
import { newId } from "../store/ids.js";

const ADD_BLOCK: Statement = {
  kind: "insert",
  table: "audit_blocks",
  key: ["chain", "number"],
  columns: { chain: "text", number: "integer", at: "integer", mac: "text", records: "text" },
};

const ADD_PSEUDONYM: Statement = {
  kind: "keep",
  table: "pseudonyms",
  key: ["pseudonym"],
  columns: { pseudonym: "text", owner: "text", tenant: "text", identity: "text" },
};

export interface Block {
  chain: string;
  number: number;
  at: number;
  /** A JSON array. */
  records: string;
}

/** Covers the block's place, its content and, through `previous`, every block before it. */
export function macOf(secret: Secret, previous: string, { chain, number, at, records }: Block): string {
  return secret.mac("audit", `${previous}\n${chain}\n${number}\n${at}\n${records}`);
}

const NO_BLOCK = { changes: [], committed() {} };

/** This process's audit chain. No other process writes to it, so none has to wait for it. */
export class AuditChain implements Recorder {
  readonly id = newId();
  private head = { number: 0, mac: "" };
  /** Pseudonyms are random, so deleting an owner's rows leaves nothing that leads back to them. */
  private readonly pseudonyms = new LRUCache<string, string>({ max: 100_000 });

  constructor(private readonly secret: Secret) {}

  block(records: readonly AuditRecord[]): ReturnType<Recorder["block"]> {
    if (records.length === 0) return NO_BLOCK;
    const changes: Change[] = [];
    const fresh = new Map<string, string>();
    const nameOf = ({ issuer, owner, caller: { tenant, agent, user } }: Principal) => {
      let pseudonym = this.pseudonyms.get(owner) ?? fresh.get(owner);
      if (pseudonym === undefined) {
        pseudonym = randomBytes(12).toString("base64url");
        fresh.set(owner, pseudonym);
        changes.push({
          statement: ADD_PSEUDONYM,
          values: [pseudonym, owner, tenant, JSON.stringify({ issuer, agent, user })],
        });
      }
      return pseudonym;
    };
    const named = records.map(({ action, by, task, detail }) => ({
      action,
      by: by && nameOf(by),
      chain: by?.caller.chain.length ? by.caller.chain : undefined,
      task,
      detail,
    }));
    const block = { chain: this.id, number: this.head.number + 1, at: Date.now(), records: JSON.stringify(named) };
    const mac = macOf(this.secret, this.head.mac, block);
    changes.push({ statement: ADD_BLOCK, values: [block.chain, block.number, block.at, mac, block.records] });
    return {
      changes,
      committed: () => {
        this.head = { number: block.number, mac };
        for (const [owner, pseudonym] of fresh) this.pseudonyms.set(owner, pseudonym);
      },
    };
  }
}
