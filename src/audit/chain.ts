/**
 * Writes the tamper-evident audit log. Each transaction's records form a block whose MAC covers the previous block's
 * MAC. Records refer to callers by pseudonym, so a caller can be erased without breaking the chain.
 */
import { randomBytes } from "node:crypto";
import type { Key } from "../keys/key.js";
import type { Secret } from "../keys/secret.js";
import type { AuditRecord, AuditRecorder, AuditTarget, Principal } from "../store/audit-record.js";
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

export interface AuditBlock {
  chain: string;
  number: number;
  at: number;
  /** A JSON array. */
  records: string;
}

/** A position in a chain. The MAC covers every block up to that position. */
export interface ChainHead {
  chain: string;
  number: number;
  mac: string;
}

/** The MAC covers the block's position, its content and, through `previous`, every earlier block. */
function blockMac(key: Key, previous: string, { chain, number, at, records }: AuditBlock): string {
  return key.mac("audit", `${previous}\n${chain}\n${number}\n${at}\n${records}`);
}

/** Whether a block's MAC was made with a key that was in use at the block's time. */
export const isBlockValid = (secret: Secret, previous: string, block: AuditBlock & { mac: string }): boolean =>
  secret.verifies(block.mac, (key) => blockMac(key, previous, block), block.at);

/** An audit record as it is stored in a block, with pseudonyms in place of the actor and the target. */
export interface StoredAuditRecord extends Omit<AuditRecord, "by" | "target"> {
  by?: string | undefined;
  target?: string | undefined;
  as?: "user" | "agent" | "anonymous" | undefined;
  /** The thumbprint of the key that signed the request. */
  key?: string | undefined;
}

/** The caller that a pseudonym refers to. */
export interface CallerIdentity {
  issuer: string;
  agent: string;
  user?: string | undefined;
  chain: readonly string[];
  /** Only a target has this. */
  credential?: string | undefined;
}

/** The `issuer` in the identity of a record's target. Its `agent` is empty if the target names none. */
export const TARGET_ISSUER = "legate:target";

/** This MAC is stored with an identity, so that a pseudonym cannot be reassigned to another caller. */
export function identityMac(key: Key, pseudonym: string, tenant: string, identity: CallerIdentity): string {
  const { issuer, agent, user, chain, credential } = identity;
  const fields = [pseudonym, tenant, issuer, agent, user, chain];
  return key.mac("pseudonym", JSON.stringify(credential === undefined ? fields : [...fields, credential]));
}

/** A pseudonym starts with this prefix and is used for one day, so it can be deleted with that day's records. */
export const dayPrefix = (time: number): string =>
  Math.floor(time / 86_400_000)
    .toString(36)
    .padStart(4, "0");

/** Returns the start of the day on which a pseudonym was created. */
export const pseudonymTime = (pseudonym: string): number => Number.parseInt(pseudonym.slice(0, 4), 36) * 86_400_000;

export const newPseudonym = (): string => dayPrefix(Date.now()) + randomBytes(12).toString("base64url");

/** Returns the change that stores a pseudonym with its identity. */
export function addPseudonym(
  secret: Secret,
  pseudonym: string,
  { owner, tenant, ...identity }: CallerIdentity & { owner: string; tenant: string },
): Change {
  const mac = identityMac(secret.current, pseudonym, tenant, identity);
  return { statement: ADD_PSEUDONYM, values: [pseudonym, owner, tenant, JSON.stringify({ ...identity, mac })] };
}

const NO_BLOCK = { changes: [], committed() {} };
const MAX_PSEUDONYMS = 100_000;

/** This process's audit chain. Each process has its own, so processes never contend for the head of a chain. */
export class AuditChain implements AuditRecorder {
  private id = newId();
  private head = { number: 0, mac: "" };
  /** Cache by caller. Pseudonyms are random, so once a caller's rows are deleted, nothing links them to the caller. */
  private pseudonyms = new Map<string, string>();
  private day = "";

  constructor(private readonly secret: Secret) {}

  /** Clears the cache, so every caller gets a new pseudonym. Needed after an erasure, which may delete cached ones. */
  clearPseudonyms(): void {
    this.pseudonyms = new Map();
  }

  /** Starts a new chain. Needed after a restore, which may lose the end of the old chain and its latest pseudonyms. */
  restart(): void {
    this.id = newId();
    this.head = { number: 0, mac: "" };
    this.clearPseudonyms();
  }

  block(records: readonly AuditRecord[]): ReturnType<AuditRecorder["block"]> {
    if (records.length === 0) return NO_BLOCK;
    const day = dayPrefix(Date.now());
    if (this.pseudonyms.size > MAX_PSEUDONYMS || day !== this.day) this.clearPseudonyms();
    this.day = day;
    const { pseudonyms } = this;
    const changes: Change[] = [];
    const fresh = new Map<string, string>();
    const assignPseudonym = (principal: Principal) => {
      const { owner, caller } = principal;
      const key = caller.chain.length === 0 ? owner : [owner, ...caller.chain].join("\n");
      let pseudonym = pseudonyms.get(key) ?? fresh.get(key);
      if (pseudonym === undefined) {
        pseudonym = newPseudonym();
        fresh.set(key, pseudonym);
        const { tenant, agent, user, chain } = caller;
        changes.push(
          addPseudonym(this.secret, pseudonym, { owner, tenant, issuer: principal.issuer, agent, user, chain }),
        );
      }
      return pseudonym;
    };
    const assignTargetPseudonym = ({ agent = "", user, credential }: AuditTarget, tenant: string) => {
      const pseudonym = newPseudonym();
      const identity = { issuer: TARGET_ISSUER, agent, user, chain: [], credential };
      changes.push(addPseudonym(this.secret, pseudonym, { owner: TARGET_ISSUER + pseudonym, tenant, ...identity }));
      return pseudonym;
    };
    const named = records.map((record): StoredAuditRecord => {
      const { action, by, task, detail } = record;
      const tenant = record.tenant ?? by?.caller.tenant;
      const target = record.target && tenant && assignTargetPseudonym(record.target, tenant);
      if (!by) return { action, tenant, target, task, detail };
      const as = by.anonymous ? "anonymous" : by.caller.user === undefined ? "agent" : "user";
      const pseudonym = by.anonymous ? undefined : assignPseudonym(by);
      return { action, tenant, by: pseudonym, as, key: by.signedBy, target, task, detail };
    });
    const block = { chain: this.id, number: this.head.number + 1, at: Date.now(), records: JSON.stringify(named) };
    const mac = blockMac(this.secret.current, this.head.mac, block);
    changes.push({ statement: ADD_BLOCK, values: [block.chain, block.number, block.at, mac, block.records] });
    return {
      changes,
      committed: () => {
        this.head = { number: block.number, mac };
        for (const [key, pseudonym] of fresh) pseudonyms.set(key, pseudonym);
      },
    };
  }
}
