import fc from "fast-check";
import { skill } from "legate";
import sql from "sql-template-tag";
import { describe, expect, it, vi } from "vitest";
import { dropEntry, putCredential, putEntry, readJournal } from "../../src/store/journal.js";
import { OwnedTasks } from "../../src/store/owned-tasks.js";
import { appendLog, putTask } from "../../src/store/task-rows.js";
import { countTasks } from "../../src/store/usage.js";
import { host } from "../support/server.js";
import { newStore, STORES } from "../support/stores.js";
import { claim, open } from "./open.js";

const task = (id, version, more = {}) =>
  putTask({
    id,
    version,
    state: "TASK_STATE_WORKING",
    updatedAt: 1,
    principal: { owner: "owner", caller: { tenant: "acme" } },
    agent: "Test",
    major: 1,
    skill: "work",
    contextId: "context",
    ...more,
  });

describe.each(STORES)("a database on %s", (kind) => {
  const fresh = async () => open((await newStore(kind)).store);
  const keys = async (database) => (await database.read(sql`SELECT key FROM claims ORDER BY key`)).map((r) => r.key);

  it("commits nothing of a batch with refused writes, and names the first refused change of each", async () => {
    const database = await fresh();
    await database.commit([[task("a", 1), claim("held")], [task("b", 1)]]);
    const batch = [
      [claim("free")],
      [task("a", 2), claim("other"), claim("held")],
      [task("b", 3), claim("held")],
      [{ query: sql`DELETE FROM claims WHERE key = ${"none"}`, required: true }],
    ];
    expect(await database.commit(batch)).toEqual([
      { write: 1, change: 2 },
      { write: 2, change: 0 },
      { write: 3, change: 0 },
    ]);
    expect(await keys(database)).toEqual(["held"]);
    expect(await database.commit([[task("a", 2)], [task("b", 2)]])).toEqual([]);
  });

  it("stores a value of several megabytes as text, also when its batch is rejected first", async () => {
    const database = await fresh();
    await database.commit([[claim("held")]]);
    const value = { text: 'a "quoted" é 😀\n'.repeat(150_000) };
    const write = [putEntry("a", "slot", { order: 1, value })];
    expect(await database.commit([write, [claim("held")]])).toEqual([{ write: 1, change: 0 }]);
    expect(await database.commit([write])).toEqual([]);
    expect((await readJournal(database, "a")).get("slot").value.text === value.text).toBe(true);
    expect(await database.read(sql`SELECT task_id FROM journal WHERE entry LIKE '{"order":1,%'`)).toHaveLength(1);
  });

  it("lets one of two writes in a batch have a key or a version", async () => {
    const database = await fresh();
    await database.commit([[task("a", 1)]]);
    expect(await database.commit([[claim("k")], [claim("k")]])).toEqual([{ write: 1, change: 0 }]);
    expect(await database.commit([[task("a", 2)], [task("a", 2)]])).toEqual([{ write: 1, change: 0 }]);
  });

  it("does not blame a write, or fail the batch, for what a stale write would have done", async () => {
    const database = await fresh();
    const credential = putCredential("a", "slot", "sealed");
    await database.commit([[task("a", 1), credential]]);
    const batch = [[task("a", 3), claim("k"), credential], [claim("k")]];
    expect(await database.commit(batch)).toEqual([{ write: 0, change: 0 }]);
  });

  it("keeps the order of the changes within a write", async () => {
    const database = await fresh();
    const change = fc.tuple(fc.constantFrom("put", "add", "drop"), fc.constantFrom("x", "y"));
    let runs = 0;
    const property = fc.asyncProperty(fc.array(change, { maxLength: 8 }), async (steps) => {
      const id = `task ${runs++}`;
      const model = new Map();
      let refused: number | undefined;
      const write = steps.map(([verb, slot], order) => {
        if (verb === "add" && model.has(slot)) refused ??= order;
        if (verb === "drop") model.delete(slot);
        else model.set(slot, { order, at: expect.any(Number) });
        return verb === "drop" ? dropEntry(id, slot) : putEntry(id, slot, { order }, verb === "add");
      });
      expect(await database.commit([write])).toEqual(refused === undefined ? [] : [{ write: 0, change: refused }]);
      expect(await readJournal(database, id)).toEqual(refused === undefined ? model : new Map());
    });
    await fc.assert(property, { seed: 4, numRuns: 120 });
  });

  it("gives back any text and any safe integer", async () => {
    const database = await fresh();
    const texts = ["", "NULL", '{"a",\\}', "'; --", "é€😀", "€".repeat(5000), "\n\t\x1f"];
    const numbers = [0, -1, 2 ** 31, -(2 ** 32) - 5, Date.now(), Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER];
    await database.commit([texts.map((text, at) => claim(`${at}`, text, numbers[at]))]);
    expect(await database.read(sql`SELECT holder, at FROM claims ORDER BY key`)).toEqual(
      texts.map((holder, at) => ({ holder, at: numbers[at] })),
    );
  });

  it("commits nothing when a statement fails, and goes on working", async () => {
    const database = await fresh();
    await expect(database.commit([[claim("a")], [{ query: sql`DELETE FROM missing` }]])).rejects.toThrow(/missing/);
    await database.commit([[claim("b")]]);
    expect(await keys(database)).toEqual(["b"]);
    expect(database.health.trouble).toBeUndefined();
  });

  it("counts finished tasks as they finish and are deleted", async () => {
    const database = await fresh();
    const total = async () => (await database.read(sql`SELECT sum(total) AS total FROM task_counts`))[0].total;
    const done = { outcome: "completed", state: "TASK_STATE_COMPLETED" };
    await database.commit(["a", "b", "c"].map((id) => [task(id, 1)]));
    await database.commit([[task("a", 2, done)], [task("b", 2, done)], [task("c", 2)]]);
    await database.commit([[task("a", 3, done)]]);
    expect(await total()).toBe(2);
    await database.commit([[{ query: sql`DELETE FROM tasks WHERE id <> 'a'` }]]);
    expect(await total()).toBe(1);
  });

  it("lists and counts the same tasks under every filter, whichever index they are in", async () => {
    const database = await fresh();
    const outcomes = { WORKING: undefined, INPUT_REQUIRED: undefined, COMPLETED: "completed", FAILED: "unknown" };
    const all = Array.from({ length: 24 }, (_, at) => {
      const [name, outcome] = Object.entries(outcomes)[at % 4];
      return {
        id: `${50 + at}`,
        state: `TASK_STATE_${name}`,
        outcome,
        skill: at % 3 ? "work" : "rare",
        updatedAt: at >> 1,
      };
    });
    const log = (id) => appendLog({ id, logSize: 0, events: 0 }, [{ message: {} }], 0);
    await database.commit(all.map(({ id, skill }) => [task(id, 1, { skill }), ...log(id)]));
    await database.commit(all.map((each) => [task(each.id, 2, { ...each, logSize: 1, outputBytes: 0 })]));
    const owned = new OwnedTasks(database, "Test");
    for (const state of [undefined, ...Object.keys(outcomes).map((name) => `TASK_STATE_${name}`)]) {
      for (const more of [{}, { hidden: ["rare"] }, { updatedSince: 4, hidden: ["work"] }, { contextId: "context" }]) {
        const filter = { owner: "owner", hidden: [], state, ...more };
        const wanted = all
          .filter((each) => each.state === (state ?? each.state) && each.updatedAt >= (filter.updatedSince ?? 0))
          .filter((each) => !filter.hidden.includes(each.skill));
        const listed = [];
        for (let further = true; further; ) {
          const page = await owned.list(filter, { size: 5, after: listed.at(-1), artifacts: false });
          listed.push(...page.tasks.map((each) => each.task));
          further = page.more;
        }
        expect(listed.map(({ id }) => id)).toEqual(wanted.map(({ id }) => id).reverse());
        expect(await owned.count(filter)).toBe(wanted.length);
      }
    }
  });

  it("counts a tenant's tasks by an index, which it makes when that is first wanted", async () => {
    const { store } = await newStore(kind);
    await (await open(store)).commit([[task("a", 1, { node: "node" })], [task("b", 1)]]);
    await open(store, { tenantQuotas: true });
    const database = await open(store, { tenantQuotas: true });
    const asked = vi.spyOn(database, "read");
    expect(await countTasks(database, "Test", { kind: "tenant", key: "acme" })).toEqual({ running: 1, waiting: 1 });
    // PostgreSQL rightly scans so small a table.
    const proof =
      kind === "sqlite"
        ? sql`EXPLAIN QUERY PLAN ${asked.mock.calls[0][0]}`
        : sql`SELECT to_regclass('tasks_by_tenant')::text`;
    expect(JSON.stringify(await database.read(proof))).toContain("tasks_by_tenant");
  });

  it("keeps text with NUL in messages, ids, steps and artifacts", async () => {
    const run = (text, handle) => handle.step("a\0b", () => text);
    const caller = await (await host({ echo: skill({ description: "Echo", effect: "read", run }) }, { kind })).as();
    const { id } = await caller.send({ text: "x\0y", contextId: "c\0d", messageId: "m\0n" });
    const stored = await caller.get(id);
    expect(stored.artifacts[0].parts[0].text).toBe("x\0y");
    expect(stored).toMatchObject({ contextId: "c\0d", history: [{ messageId: "m\0n" }] });
    expect((await caller.list("?contextId=c%00d")).totalSize).toBe(1);
  });
});
