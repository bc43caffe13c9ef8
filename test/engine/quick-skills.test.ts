import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { verifyAudit } from "../../src/audit/verify.js";
import { vaultOf } from "../support/gate.js";
import { collect } from "../support/rest.js";
import { pathOf, rows } from "../support/restore.js";
import { host, latch } from "../support/server.js";
import { reading, resultOf, stateOf, times, writing } from "../support/skills.js";
import { STORES } from "../support/stores.js";

/** Serves a skill that echoes its text, unless `special` has a handler for it. */
async function start(special = {}, { define = reading, ...keys } = {}) {
  const ran = [];
  const run = (text, task) => {
    ran.push(text);
    return special[text] ? special[text](task) : text;
  };
  const server = await host({ work: define(run) }, keys);
  const caller = await server.as();
  const commitsOf = async (id) =>
    Number((await rows(server.config.store, `SELECT version FROM tasks WHERE id = '${id}'`))[0]?.version ?? 0);
  /** Sends until a task takes one commit. Returns how many were sent, or undefined if none did. */
  async function warm(limit = 400) {
    for (let sent = 1; sent <= limit; sent++) if ((await commitsOf((await caller.send()).id)) === 1) return sent;
  }
  return { server, caller, commitsOf, warm, runsOf: (text) => ran.filter((one) => one === text).length };
}

describe("a quick read skill on SQLite", () => {
  test("stores a task in one commit, with the same events, count and audit records as in two", async () => {
    const { server, caller, commitsOf, warm } = await start();
    const first = await caller.send("same");
    const sent = await warm();
    expect(sent).toBeGreaterThan(30);
    const later = await caller.send("same");
    expect(await commitsOf(first.id)).toBe(2);

    const operator = await server.as({ scopes: ["legate.admin"] });
    const shapeOf = async ({ id }) => ({
      events: (await collect(caller.subscribe(id, 0))).map((e) => [e.id, stateOf(e.task ?? e.statusUpdate)]),
      audit: (await operator.call("GET", `/_legate/audit?task=${id}`)).entries.map(({ action }) => action),
    });
    expect(await shapeOf(later)).toEqual(await shapeOf(first));
    await server.restart();
    expect(await caller.get(later.id)).toEqual(later);
    expect((await caller.list()).totalSize).toBe(sent + 2);
    expect((await verifyAudit(await vaultOf(server))).problems).toEqual([]);
  });

  test("runs its handler once for twenty copies, however each is sent", async () => {
    const { caller, warm, runsOf } = await start({ slow: () => sleep(5, "slow") });
    const ways = [
      (copy) => caller.send(copy),
      (copy) => caller.start(copy),
      async (copy) => (await collect(caller.stream(copy)))[0].task,
    ];
    for (const [offset, text] of ["a", "b", "c", "slow"].entries()) {
      await warm();
      const copy = { text, messageId: text };
      const tasks = await times(20, (index) => ways[(index + offset) % ways.length](copy));
      tasks.push(await caller.send(copy));
      expect([new Set(tasks.map(({ id }) => id)).size, runsOf(text)]).toEqual([1, 1]);
    }
    await expect(caller.send({ text: "other", messageId: "a" })).rejects.toThrow("already used");
    expect(runsOf("other")).toBe(0);
  });

  test("stores a task that turns out to be slow, which can then be canceled, and stores the next ones first", async () => {
    const reached = latch<string>();
    const stuck = (task) => {
      reached.open(task.id);
      return new Promise((resolve) => task.signal.addEventListener("abort", resolve));
    };
    const { caller, warm } = await start({ stuck }, { cluster: { poll: 10 } });
    await warm();
    const sending = caller.send("stuck");
    await caller.until(await reached, "WORKING");
    await caller.cancel(await reached);
    expect(stateOf(await sending)).toBe("CANCELED");
    expect(await warm()).toBeGreaterThan(30);
  });

  test("counts the tasks that are not stored yet against a quota", async () => {
    const held = latch<string>();
    const { caller, warm } = await start({ held: () => held }, { quotas: { caller: { running: 2 } } });
    await warm();
    const refusals = [];
    const sending = times(10, () => caller.send("held").catch(({ status }) => refusals.push(status)));
    await vi.waitFor(() => expect(refusals).toEqual(Array(8).fill(429)), { timeout: 10_000 });
    held.open("done");
    await sending;
  });

  test("stores the task before a step begins", async () => {
    const stepping = (task) => task.step("look", async () => `${await started.commitsOf(task.id)}`);
    const started = await start({ stepping, asking: (task) => task.ask("name", "Who?") });
    await started.warm();
    expect(resultOf(await started.caller.send("stepping")).text).toBe("1");
    await started.warm();
    const { id } = await started.caller.send("asking");
    expect(resultOf(await started.caller.send({ taskId: id, text: "Ada" })).text).toBe("Ada");
  });

  test("tells nothing and keeps nothing of a task that the store refuses", async () => {
    const refused = async (task) => {
      await task.progress("Looking");
      return "secret";
    };
    const { server, caller, warm } = await start({ refused });
    const sent = await warm();
    const db = new Sqlite(pathOf(server.config.store));
    onTestFinished(() => void db.close());
    db.exec("CREATE TRIGGER refuse BEFORE INSERT ON claims BEGIN SELECT RAISE(ABORT, 'refused'); END");
    for (const text of ["plain", "refused"])
      await expect(caller.send({ text, messageId: text })).rejects.toMatchObject({ status: 500 });
    db.exec("DROP TRIGGER refuse");
    expect(resultOf(await caller.send({ text: "plain", messageId: "plain" })).text).toBe("plain");
    expect(db.prepare("SELECT count(*) FROM tasks").pluck().get()).toBe(sent + 1);
  });
});

test("a skill that writes is always stored before it runs", async () => {
  expect(await (await start({}, { define: writing })).warm(60)).toBeUndefined();
});

test.runIf(STORES.includes("postgres"))(
  "so is any skill on PostgreSQL, where another node may get a copy",
  async () => {
    expect(await (await start({}, { kind: "postgres" })).warm(60)).toBeUndefined();
  },
);
