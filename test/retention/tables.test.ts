import sql from "sql-template-tag";
import { describe, expect, it } from "vitest";
import { OWNER_TABLES, TASK_TABLES, TENANT_TABLES, TRANSIENT_TABLES } from "../../src/retention/tables.js";
import { keeping, tablesOf } from "../support/retention.js";
import { STORES } from "../support/stores.js";

/** The tables that src/retention/tables.ts does not list, each with the reason. */
const OTHERS = {
  task_counts: "an owner's rows are deleted with their last task",
  chunk_buffer: "rows live for seconds, and an erasure removes the lines of deleted tasks",
  blob_pieces: "deleted with their row in files",
  claims: "keyed hashes, which reject a late retry until their task's tombstone expires",
  tombstones: "a task's id and two times",
  erasures: "keyed hashes, by which an erasure is applied again after a restore",
  audit_blocks: "they name callers by pseudonym, and must still verify",
  audit_anchors: "the start of each audit chain",
  api_keys: "an erasure removes the names from inactive keys, and reports the active ones",
  controls: "an erasure must not lift a block, so it leaves a keyed hash of the name",
  budgets: "totals under a hash, which are deleted when their period ends",
  replays: "hashes that live for minutes",
  peers: "no caller data",
  peer_counts: "no caller data",
  migrations: "no caller data",
  settings: "no caller data",
  signing_keys: "no caller data",
  nodes: "no caller data",
  restores: "no caller data",
  writers: "no caller data",
  sweeps: "no caller data",
};

const LISTED = [
  ...Object.keys(TASK_TABLES),
  ...Object.keys(OWNER_TABLES),
  ...TENANT_TABLES,
  ...TRANSIENT_TABLES,
  ...Object.keys(OTHERS),
];

describe("src/retention/tables.ts", () => {
  it.each(STORES)("says what becomes of every table on %s", async (kind) => {
    const tables = await tablesOf((await keeping({ kind })).deployment);
    expect(tables).toContain("tasks");
    expect(tables.filter((table) => !LISTED.includes(table))).toEqual([]);
    expect(new Set(LISTED).size).toBe(LISTED.length);
  });

  it("removes with a task every table that names one, each by an index", async () => {
    const { deployment, read } = await keeping();
    const naming = await read(
      "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'task_id'",
    );
    expect(Object.keys(TASK_TABLES).sort()).toEqual(["tasks", ...naming.map(({ name }) => name)].sort());
    for (const [table, { task }] of Object.entries(TASK_TABLES)) {
      const firsts = await deployment.database.read(
        sql`SELECT c.name FROM pragma_index_list(${table}) i, pragma_index_info(i.name) c WHERE c.seqno = 0`,
      );
      expect(firsts, table).toContainEqual({ name: task });
    }
  });
});
