/** The audit log as people read it: one entry a record, with names in place of the pseudonyms that still have them. */
import sql, { join } from "sql-template-tag";
import type { Database } from "../store/database.js";
import type { Block, Identity, StoredRecord } from "./chain.js";

export interface AuditEntry extends Omit<StoredRecord, "by" | "as"> {
  /** The chain, the block's number and the record's place in it. */
  id: string;
  at: string;
  pseudonym?: string | undefined;
  /** Absent for the runtime's own doings, for strangers, and after an erasure. */
  caller?: Identity | undefined;
  decision?: { verified: boolean; userAuthorized: boolean; allowed: boolean; reason: string } | undefined;
}

/** A block's place in time. */
export type Cursor = Pick<Block, "at" | "chain" | "number">;

export interface PageOptions {
  order: "oldest" | "newest";
  /** Where the page before ended. */
  after?: Cursor | undefined;
}

const BLOCKS = 100;
/** Values in one `IN` list. */
const LOOKUPS = 500;

/** The entries of the next hundred blocks, and a cursor if there may be more. */
export async function readAudit(
  database: Database,
  { order, after }: PageOptions,
): Promise<{ entries: AuditEntry[]; next?: Cursor }> {
  const [beyond, direction] = order === "oldest" ? [sql`>`, sql`ASC`] : [sql`<`, sql`DESC`];
  const where = after ? sql`(at, chain, number) ${beyond} (${after.at}, ${after.chain}, ${after.number})` : sql`TRUE`;
  const blocks = await database.read<Block>(sql`
    SELECT chain, number, at, records FROM audit_blocks WHERE ${where}
    ORDER BY at ${direction}, chain ${direction}, number ${direction} LIMIT ${BLOCKS}`);
  const records = blocks.flatMap(({ chain, number, at, records }) => {
    const time = new Date(at).toISOString();
    const placed = (JSON.parse(records) as StoredRecord[]).map((record, index) => ({
      id: `${chain}/${number}/${index}`,
      at: time,
      ...record,
    }));
    return order === "oldest" ? placed : placed.reverse();
  });

  const identities = await lookUp(
    database,
    records.map(({ by }) => by),
    "identity",
  );
  // What the runtime does to a task names no tenant. It is the task's.
  const tenants = await lookUp(
    database,
    records.map(({ tenant, task }) => (tenant ? undefined : task)),
    "tenant",
  );
  const entries = records.map(
    ({ by, as, detail: { verified, allowed, reason, ...detail } = {}, ...record }): AuditEntry => {
      const identity = identities.get(by);
      const { mac: _, ...caller } = identity ? JSON.parse(identity) : {};
      // An operation is recorded in the commit that carries it out, so its record is the decision to allow it.
      const decision = (allowed !== undefined || record.action.startsWith("a2a.")) && {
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
        decision: decision || undefined,
        detail,
      };
    },
  );
  const last = blocks[BLOCKS - 1];
  return { entries, next: last && { at: last.at, chain: last.chain, number: last.number } };
}

const SOURCES = {
  identity: sql`SELECT pseudonym AS key, identity AS value FROM pseudonyms WHERE pseudonym`,
  tenant: sql`SELECT id AS key, tenant AS value FROM tasks WHERE id`,
};

async function lookUp(database: Database, wanted: (string | undefined)[], source: keyof typeof SOURCES) {
  const keys = [...new Set(wanted)].filter((key) => key !== undefined);
  const found = new Map<string | undefined, string>();
  while (keys.length > 0) {
    const query = sql`${SOURCES[source]} IN (${join(keys.splice(0, LOOKUPS))})`;
    for (const { key, value } of await database.read<{ key: string; value: string }>(query)) found.set(key, value);
  }
  return found;
}
