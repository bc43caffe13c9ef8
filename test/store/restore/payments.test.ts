/** A task pays, and then the store forgets that it did. */
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { skill } from "legate";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../../support/loopback.js";
import { BIN } from "../../support/postgres.js";
import { startReplica } from "../../support/replica.js";
import { backUp, eventually, ownPostgres, rows, untilReady } from "../../support/restore.js";
import { host, movableClock } from "../../support/server.js";
import { POSTGRES, STORES } from "../../support/stores.js";

const HOUR = 3_600_000;

/** Skills that sleep for an hour and then pay, each with another way to learn of a lost payment. */
function bank() {
  const [payments, asked] = [[], []];
  const run = (name, { key }) => payments.push({ name, key });
  const paying = (options) =>
    skill({
      description: "Pay later",
      effect: "write",
      resumable: true,
      async run(name, task) {
        await task.sleep("wait", HOUR);
        await task.effect("pay", { args: name, run, ...options });
        return "paid";
      },
    });
  function reconcile(name) {
    asked.push(name);
    return payments.some((payment) => payment.name === name) || null;
  }
  const skills = { reconciled: paying({ reconcile }), idempotent: paying({ idempotent: true }), plain: paying({}) };
  return { skills, asked, keysOf: (name) => payments.filter((one) => one.name === name).map(({ key }) => key) };
}

/** Starts a task of each skill, named after it, and waits until all sleep. */
async function startSleeping(server) {
  const [caller, ids] = [await server.as(), {}];
  for (const name of ["reconciled", "idempotent", "plain"])
    ids[name] = (await caller.start({ skill: name, text: name })).id;
  const held = () => rows(server.config.store, "SELECT id FROM tasks WHERE node <> ''");
  await eventually(async () => expect(await held()).toEqual([]));
  return ids;
}

async function expectNoSecondPayment(server, { keysOf, asked }, ids) {
  const [caller, operator] = [await server.as(), await server.as({ scopes: ["legate.admin"] })];
  await caller.until(ids.reconciled, "COMPLETED");
  expect([keysOf("reconciled").length, asked]).toEqual([1, ["reconciled"]]);
  await caller.until(ids.idempotent, "COMPLETED");
  const [key] = keysOf("idempotent");
  expect(keysOf("idempotent")).toEqual([key, key]);

  await eventually(async () => expect((await caller.get(ids.plain)).metadata.legate.paused.reason).toBe("restored"));
  await operator.call("POST", `/_legate/tasks/${ids.plain}/abandon`);
  expect((await caller.until(ids.plain, "FAILED")).metadata.legate.outcome).toBe("unknown");
  expect(keysOf("plain")).toHaveLength(1);
}

async function dump({ store }) {
  const run = (program, ...args) => promisify(execFile)(join(BIN, program), args);
  const file = join(scratchFolder(), "dump");
  const [{ schema }] = await rows(store, "SELECT current_schema() AS schema");
  await run("pg_dump", "--format=custom", "--schema", schema, "--file", file, store);
  return { restore: () => run("pg_restore", "--clean", "--dbname", POSTGRES, file) };
}

describe.each(STORES)("a backup on %s, made while tasks slept", (kind) => {
  it("repeats no payment when it is restored", async () => {
    const [world, clock] = [bank(), movableClock()];
    const server = await host(world.skills, { kind, seams: { clock }, cluster: { lease: "1s", poll: 100 } });
    const ids = await startSleeping(server);
    const backup = await (kind === "sqlite" ? backUp : dump)(server.config);
    clock.advance(HOUR);
    for (const id of Object.values(ids)) await (await server.as()).until(id, "COMPLETED");

    await server.close();
    await backup.restore();
    await server.restart();
    await expectNoSecondPayment(server, world, ids);
  });
});

it.skipIf(!POSTGRES)("a failover to a stale replica under a live node repeats no payment", async () => {
  const [world, clock, { postgres, config }] = [bank(), movableClock(), await ownPostgres()];
  const server = await host(world.skills, { ...config, seams: { clock } });
  const [caller, operator] = [await server.as(), await server.as({ scopes: ["legate.admin"] })];
  const ids = await startSleeping(server);
  clock.advance(HOUR / 2);
  const unpaid = await caller.start({ skill: "plain", text: "unpaid" });
  await eventually(async () => expect(await rows(config.store, "SELECT id FROM tasks WHERE node <> ''")).toEqual([]));
  const replica = await startReplica(postgres);
  await replica.fallBehind();
  clock.advance(HOUR / 2);
  for (const id of Object.values(ids)) await caller.until(id, "COMPLETED");

  await postgres.crash();
  await replica.promote();
  await eventually(() => expect(caller.call("GET", "/readyz")).rejects.toThrow("went back in time"));
  await untilReady(server);
  await expectNoSecondPayment(server, world, ids);

  clock.advance(HOUR / 2);
  await eventually(async () => expect((await caller.get(unpaid.id)).metadata.legate.paused.reason).toBe("restored"));
  expect(world.keysOf("unpaid")).toEqual([]);
  await operator.call("POST", `/_legate/tasks/${unpaid.id}/resume`);
  await caller.until(unpaid.id, "COMPLETED");
  expect(world.keysOf("unpaid")).toHaveLength(1);
});
