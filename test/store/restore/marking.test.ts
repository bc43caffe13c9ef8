import { cpSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { skill } from "legate";
import sql from "sql-template-tag";
import { describe, expect, it } from "vitest";
import { verifyAudit } from "../../../src/audit/verify.js";
import { recordRestore } from "../../../src/store/restore/restores.js";
import { putTask } from "../../../src/store/task-rows.js";
import { writing } from "../../support/effects.js";
import { vaultOf } from "../../support/gate.js";
import { collect } from "../../support/rest.js";
import {
  ask,
  backUp,
  causes,
  eventually,
  legate,
  marks,
  pathOf,
  reports,
  rows,
  untilReady,
} from "../../support/restore.js";
import { agentOf, host, latch } from "../../support/server.js";
import { newStore, STORES } from "../../support/stores.js";
import { open } from "../open.js";

const declare = (database) => database.commit([recordRestore("declared").map((query) => ({ query }))]);
const auditedRestores = async (store) =>
  (await rows(store, "SELECT records FROM audit_blocks"))
    .flatMap(({ records }) => JSON.parse(records))
    .filter(({ action }) => action === "store.restored");

describe("a SQLite backup", () => {
  it("is noticed when it is served from, and the operator is told what it forgot", async () => {
    const server = await host({ ask });
    const { store } = server.config;
    const caller = await server.as();
    const waiting = await caller.send("a\0b");
    const done = await caller.send({ taskId: (await caller.send()).id, text: "Ada" });
    await server.restart(agentOf({ ask }, { name: "Other" }));
    const unhosted = await caller.send();
    const backup = await backUp(server.config);
    await server.restart();
    const operator = await server.as({ scopes: ["legate.view"] });
    expect((await operator.call("GET", "/_legate/overview")).restore).toBeUndefined();
    expect([await causes(store), reports(server)]).toEqual([[], []]);

    await server.close();
    backup.restore();
    await server.restart();
    expect(await marks(store)).toEqual({ [waiting.id]: "same-keys", [unhosted.id]: "same-keys", [done.id]: undefined });
    const { restore } = await operator.call("GET", "/_legate/overview");
    expect(restore.cause).toBe("backup");
    expect(Date.parse(restore.completeUntil)).toBeCloseTo(Date.parse(unhosted.status.timestamp), -3);
    const forgotten = "tasks revocations blocks apiKeys erasures retryKeys once approvals";
    expect(Object.keys(restore.forgotten).join(" ")).toBe(forgotten);
    expect(reports(server)).toMatchObject([{ level: 50, restore: { cause: "backup", forgotten: restore.forgotten } }]);
    expect(await auditedRestores(store)).toMatchObject([{ detail: { cause: "backup", tasks: 2, forgotten } }]);

    const later = await caller.send();
    await server.restart();
    expect([(await marks(store))[later.id], reports(server).length]).toEqual([undefined, 1]);
  });

  it("is noticed when another program restores it into the open file", async () => {
    const server = await host({ ask });
    const caller = await server.as();
    const { id } = await caller.send();
    const backup = await backUp(server.config);
    await caller.send({ taskId: id, text: "Ada" });
    const source = new Sqlite(backup.file, { readonly: true });
    await source.backup(pathOf(server.config.store));
    source.close();

    await expect(caller.send()).rejects.toMatchObject({ status: 503 });
    await untilReady(server);
    expect(await marks(server.config.store)).toEqual({ [id]: "same-keys" });
    expect((await verifyAudit(await vaultOf(server))).problems).toEqual([]);
  });

  it("takes no write from a run that began before the restore, though the copy has that run's lease", async () => {
    const [begun, copied, paid, restored, payments] = [latch(), latch(), latch(), latch(), []];
    const pay = skill({
      description: "Pay",
      effect: "write",
      resumable: true,
      async run(_, task) {
        begun.open();
        await copied;
        await task.effect("pay", { args: {}, run: () => payments.push(1) });
        paid.open();
        await restored;
      },
    });
    const server = await host({ pay }, { cluster: { poll: "1h", lease: "1h" } });
    const caller = await server.as();
    const { id } = await caller.start();
    await begun;
    const backup = await backUp(server.config);
    copied.open();
    await paid;
    const source = new Sqlite(backup.file, { readonly: true });
    await source.backup(pathOf(server.config.store));
    source.close();
    restored.open();

    await eventually(() => expect(reports(server)).toHaveLength(1));
    await untilReady(server);
    await sleep(400);
    // The run's last commit is retried after 250 ms. It must not complete a task whose record shows no payment.
    await server.restart();
    await eventually(async () => expect((await caller.get(id)).metadata.legate.paused?.reason).toBe("restored"));
    expect(payments).toHaveLength(1);
  });

  it("differs from a folder that was only moved", async () => {
    const before = await host({ ask });
    const { id } = await (await before.as()).send();
    await before.close();
    const { store } = await newStore();
    cpSync(dirname(pathOf(before.config.store)), dirname(pathOf(store)), { recursive: true });
    await host({ ask }, { store, secret: before.config.secret });
    expect(await marks(store)).toEqual({ [id]: undefined });
  });
});

describe.each(STORES)("marking the tasks of a restored store on %s", (kind) => {
  /** A stopped store with this many waiting tasks. */
  async function storeWith(count) {
    const config = await newStore(kind);
    const server = await host({ ask }, config);
    await (await server.as()).send();
    await server.close();
    const task = JSON.parse((await rows(config.store, "SELECT record FROM tasks"))[0].record);
    const database = await open(config.store);
    const copy = (_, at) => putTask({ ...task, id: `${task.id.slice(0, -4)}${1000 + at}`, version: 1 });
    await database.commit([Array.from({ length: count - 1 }, copy)]);
    return { config, database, task };
  }
  const countMarked = async (store) => Object.values(await marks(store)).filter(Boolean).length;

  it("drops a live node's runs and streams when an operator declares it", async () => {
    const [running, aborted] = [latch(), latch()];
    const hold = skill({
      description: "Work until stopped",
      effect: "write",
      async run(_, task) {
        task.signal.addEventListener("abort", () => aborted.open());
        running.open();
        await aborted;
        return "late";
      },
    });
    const server = await host({ ask, hold }, { kind, cluster: { lease: "1s", poll: 100 } });
    const caller = await server.as();
    const waiting = await caller.send({ skill: "ask" });
    const stream = collect(await caller.subscribe(waiting.id)).catch((error) => error);
    const held = await caller.start({ skill: "hold" });
    await running;

    expect((await legate(server.config, "mark-restored")).stdout).toContain("Erased data is back");
    await aborted;
    expect((await stream).message).toMatch(/went back in time/);
    await untilReady(server);
    expect((await marks(server.config.store))[waiting.id]).toBe("same-keys");
    expect((await caller.until(held.id, "FAILED")).metadata.legate.outcome).toBe("unknown");
    expect(reports(server)).toMatchObject([{ restore: { cause: "declared" } }]);
  });

  it("lists an effect that returns late, and leaves the outcome unknown, since later effects may be lost", async () => {
    const [running, paid] = [latch(), latch()];
    const pay = writing((_, task) => task.effect("pay", { args: 1, run: () => running.open() ?? paid }));
    const server = await host({ pay }, { kind, cluster: { lease: "1s", poll: 100 } });
    const caller = await server.as({ scopes: ["legate.admin"] });
    const { id } = await caller.start();
    await running;
    await legate(server.config, "mark-restored");
    const record = async () => (await caller.get(id)).metadata.legate;
    await eventually(async () => expect(await record()).toMatchObject({ paused: { reason: "restored" } }));
    await caller.call("POST", `/_legate/tasks/${id}/abandon`);

    paid.open("receipt 7");
    await eventually(async () => expect((await record()).effects).toMatchObject([{ status: "happened" }]));
    expect((await record()).outcome).toBe("unknown");
  });

  it("is not ready, and commits nothing else, until the last task is marked", async () => {
    const [reached, released] = [latch(), latch()];
    const intercept = (database) => ({
      ...database,
      async commit(batch) {
        if (batch[0][0]?.query?.sql.includes("SET marked_at")) await (reached.open() ?? released);
        return database.commit(batch);
      },
    });
    const server = await host({ ask }, { kind, seams: { intercept }, cluster: { lease: "1s" } });
    const caller = await server.as();
    const { id } = await caller.send();
    await declare(await open(server.config.store));
    await reached;
    await expect(caller.call("GET", "/readyz")).rejects.toThrow("went back in time");
    await expect(caller.send()).rejects.toMatchObject({ status: 503 });
    await expect(caller.send({ taskId: id, text: "Ada" })).rejects.toMatchObject({ status: 503 });
    released.open();
    await untilReady(server);
    expect(await marks(server.config.store)).toEqual({ [id]: "same-keys" });
  });

  it("goes on after a crash at any commit, and keeps a mark that a task has", async () => {
    const { config, database, task } = await storeWith(600);
    const record = JSON.stringify({ ...task, restored: "new-keys" });
    await database.commit([[{ query: sql`UPDATE tasks SET record = ${record} WHERE id = ${task.id}` }]]);
    await declare(database);
    const crashAfterOne = (database) => ({
      ...database,
      commit: (batch) => database.commit(batch).then(() => Promise.reject(new Error("crashed"))),
    });
    const progress = [];
    for (let start = 0; start < 4; start++) {
      await expect(host({ ask }, { ...config, seams: { intercept: crashAfterOne } })).rejects.toThrow("crashed");
      progress.push(await countMarked(config.store));
    }
    expect(progress[0]).toBeLessThan(progress[1]);
    expect(progress.slice(2)).toEqual([600, 600]);
    await host({ ask }, config);
    expect((await marks(config.store))[task.id]).toBe("new-keys");
    expect(await auditedRestores(config.store)).toMatchObject([{ detail: { tasks: 600 } }]);
  });

  it("refuses a write from a record that was among the lost commits", async () => {
    const { config, database, task } = await storeWith(1);
    await declare(await open(config.store));
    await (await host({ ask }, config)).close();
    await expect(database.commit([[]])).rejects.toThrow("went back in time");
    for (let lost = 0; lost < 3; lost++)
      expect(await database.commit([[putTask({ ...task, version: task.version + lost + 1 })]])).toHaveLength(1);
  });

  it.runIf(kind === "postgres")("lets no slow node mark a task that came after the others finished", async () => {
    const { config, database } = await storeWith(600);
    await declare(database);
    const [reached, released] = [latch(), latch()];
    const intercept = (database) => ({
      ...database,
      async read(query) {
        if (query.sql === "SELECT id FROM tasks WHERE outcome IS NULL") await (reached.open() ?? released);
        return database.read(query);
      },
    });
    const slow = host({ ask }, { ...config, seams: { intercept } });
    await reached;
    const [quick] = await Promise.all([host({ ask }, config), host({ ask }, config)]);
    const { id } = await (await quick.as()).send();
    released.open();
    await slow;
    expect(await countMarked(config.store)).toBe(600);
    expect((await marks(config.store))[id]).toBeUndefined();
    expect(await auditedRestores(config.store)).toMatchObject([{ detail: { tasks: 600 } }]);
  });
});
