/** Reads the audit log for display: one entry for each record, with pseudonyms resolved unless they were erased. */
import sql, { join, type Sql } from "sql-template-tag";
import type { AuditTarget } from "../store/audit-record.js";
import type { Database } from "../store/database.js";
import type { AuditBlock, CallerIdentity, StoredAuditRecord } from "./chain.js";

export interface AuditEntry extends Omit<StoredAuditRecord, "by" | "as" | "target"> {
  /** `chain/block number/index in the block`. */
  id: string;
  at: string;
  pseudonym?: string | undefined;
  /** Absent for the runtime's own actions, for unauthenticated callers, and after an erasure. */
  caller?: CallerIdentity | undefined;
  /** What the action was done to. After an erasure it is an empty object. */
  target?: AuditTarget | undefined;
  decision?: { verified: boolean; userAuthorized: boolean; allowed: boolean; reason: string } | undefined;
}

/** A block's position in time order. */
export type AuditCursor = Pick<AuditBlock, "at" | "chain" | "number">;

export interface AuditPageOptions {
  order: "oldest" | "newest";
  /** The last block of the previous page. */
  after?: AuditCursor | undefined;
}

const PAGE_BLOCKS = 100;
/** The most values in one `IN` list. */
const MAX_LOOKUP_KEYS = 500;

/** Returns the entries of the next page of blocks, and a cursor if there may be more. */
export async function readAudit(
  database: Database,
  { order, after, where = sql`TRUE` }: AuditPageOptions & { where?: Sql },
): Promise<{ entries: AuditEntry[]; next?: AuditCursor }> {
  const [comparison, direction] = order === "oldest" ? [sql`>`, sql`ASC`] : [sql`<`, sql`DESC`];
  const pastCursor = after
    ? sql`(at, chain, number) ${comparison} (${after.at}, ${after.chain}, ${after.number})`
    : sql`TRUE`;
  const blocks = await database.read<AuditBlock>(sql`
    SELECT chain, number, at, records FROM audit_blocks WHERE ${pastCursor} AND ${where}
    ORDER BY at ${direction}, chain ${direction}, number ${direction} LIMIT ${PAGE_BLOCKS}`);
  const records = blocks.flatMap(({ chain, number, at, records }) => {
    const time = new Date(at).toISOString();
    const placed = (JSON.parse(records) as StoredAuditRecord[]).map((record, index) => ({
      id: `${chain}/${number}/${index}`,
      at: time,
      ...record,
    }));
    return order === "oldest" ? placed : placed.reverse();
  });

  const pseudonyms = records.flatMap(({ by, target }) => [by, target]);
  const identities = await lookUp(database, pseudonyms, "identity");
  // Records of the runtime's own actions on a task have no tenant, so the task's tenant is shown.
  const tasks = records.map(({ tenant, task }) => (tenant ? undefined : task));
  const tenants = await lookUp(database, tasks, "tenant");
  const entries = records.map(
    ({ by, as, target, detail: { verified, allowed, reason, ...detail } = {}, ...record }): AuditEntry => {
      const identity = identities.get(by);
      const { mac: _, ...caller } = identity ? JSON.parse(identity) : {};
      // An operation's record is written in the commit that performs it, so the record implies that it was allowed.
      const wasDecided = allowed !== undefined || record.action.startsWith("a2a.");
      // A request that failed with an internal error was not refused by any check.
      const decision = wasDecided &&
        detail.code !== "INTERNAL_ERROR" && {
          verified: verified !== false && (as === "user" || as === "agent"),
          userAuthorized: as === "user",
          allowed: allowed !== false,
          reason: String(reason ?? "Every check passed"),
        };
      return {
        ...record,
        tenant: record.tenant ?? tenants.get(record.task),
        pseudonym: by,
        caller: identity ? caller : undefined,
        target: target === undefined ? undefined : toTarget(identities.get(target)),
        decision: decision || undefined,
        detail,
      };
    },
  );
  const last = blocks[PAGE_BLOCKS - 1];
  return { entries, next: last && { at: last.at, chain: last.chain, number: last.number } };
}

/** Returns the caller that each pseudonym stands for, unless it has been erased. */
export async function readIdentities(
  database: Database,
  pseudonyms: (string | undefined)[],
): Promise<Map<string | undefined, Pick<CallerIdentity, "agent" | "user">>> {
  const found = [...(await lookUp(database, pseudonyms, "identity"))];
  return new Map(
    found.map(([pseudonym, identity]) => {
      const { agent, user } = JSON.parse(identity) as CallerIdentity;
      return [pseudonym, { agent, user }];
    }),
  );
}

function toTarget(identity = "{}"): AuditTarget {
  const { agent, user, credential }: Partial<CallerIdentity> = JSON.parse(identity);
  return { agent: agent || undefined, user, credential };
}

const LOOKUP_QUERIES = {
  identity: sql`SELECT pseudonym AS key, identity AS value FROM pseudonyms WHERE pseudonym`,
  tenant: sql`SELECT id AS key, tenant AS value FROM tasks WHERE id`,
};

async function lookUp(database: Database, wanted: (string | undefined)[], source: keyof typeof LOOKUP_QUERIES) {
  const keys = [...new Set(wanted)].filter((key) => key !== undefined);
  const found = new Map<string | undefined, string>();
  while (keys.length > 0) {
    const query = sql`${LOOKUP_QUERIES[source]} IN (${join(keys.splice(0, MAX_LOOKUP_KEYS))})`;
    for (const { key, value } of await database.read<{ key: string; value: string }>(query)) found.set(key, value);
  }
  return found;
}
