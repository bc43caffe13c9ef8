import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { grpcClient, openGrpc, openHttp } from "../../support/bindings.js";
import { spawnServer } from "../../support/process.js";
import { collect, events, message, Refusal, textOf } from "../../support/rest.js";
import { resultOf, stateOf, times } from "../../support/skills.js";
import { STORES } from "../../support/stores.js";
import { ALL_BINDINGS } from "../../support/wire.js";

const AGENT = new URL("agents/workload.ts", import.meta.url);
const SLOW = { timeout: 120_000 };
/** On a shared store, a dead node's tasks are taken up once its lease has run out. */
const keysFor = (kind) => ({ kind, ...(kind !== "sqlite" && { cluster: { lease: 1000, poll: 100 } }) });
const touch = (server, name) => writeFileSync(join(server.folder, name), "");
const written = (server, name) => readFileSync(join(server.folder, name), "utf8");

const allEnded = (caller) =>
  vi.waitFor(async () => {
    for (const state of ["SUBMITTED", "WORKING"]) {
      expect((await caller.list(`?status=TASK_STATE_${state}&pageSize=1`)).totalSize).toBe(0);
    }
  }, 60_000);

describe.each(STORES)("a process on %s", (kind) => {
  test("killed at random moments under load, loses no task and runs no write twice", SLOW, async () => {
    const server = await spawnServer(AGENT, keysFor(kind));
    const caller = await server.as();
    const [sent, acknowledged] = [[], new Map()];
    for (const moment of fc.sample(fc.noBias(fc.integer({ min: 0, max: 120 })), { seed: 2048, numRuns: 4 })) {
      const before = acknowledged.size;
      const load = times(8, async (lane) => {
        for (let count = 0; count < 200; count++) {
          const content = {
            skill: lane % 2 ? "charge" : "report",
            text: `${sent.length}`,
            messageId: `${sent.length}`,
          };
          sent.push(content);
          const task = await caller.start(content).catch((error) => {
            if (error instanceof Refusal) throw error;
          });
          if (!task) return;
          acknowledged.set(content, task.id);
          await sleep(5);
        }
      });
      await vi.waitFor(() => expect(acknowledged.size).toBeGreaterThan(before + 8), { timeout: 30_000, interval: 2 });
      await sleep(moment);
      await server.kill();
      await load;
      await server.start();
    }

    await allEnded(caller);
    const tasks = new Map();
    for (const content of sent) {
      // A caller that got no answer sends the same message again.
      const id = acknowledged.get(content);
      tasks.set(content, await (id ? caller.get(id) : caller.send(content)));
    }
    const charges = written(server, "charges.log").trim().split("\n");
    expect(new Set(charges).size).toBe(charges.length);
    expect((await caller.list()).totalSize).toBe(sent.length);
    const outcomes = new Set();
    for (const [{ skill, text }, task] of tasks) {
      const { outcome } = task.metadata.legate;
      outcomes.add(`${skill} ${outcome}`);
      if (skill === "report") {
        expect(task.artifacts.map(textOf)).toEqual([Array.from({ length: 10 }, (_, n) => `${text} ${n}\n`).join("")]);
      } else if (outcome === "completed") expect(charges).toContain(text);
    }
    expect([...outcomes].sort()).toEqual(["charge completed", "charge unknown", "report completed"]);
  });

  test("on SIGTERM finishes what it can, ends streams, and leaves the rest to the next process", SLOW, async () => {
    const server = await spawnServer(AGENT, { ...keysFor(kind), deadlines: { drain: "4s" } });
    const caller = await server.as();
    const long = await caller.start({ skill: "hold", text: "later" });
    const following = collect(await caller.subscribe(long.id)).catch((error) => error);
    const short = caller.send({ skill: "hold", text: "soon" });
    await vi.waitFor(async () => expect((await caller.list()).totalSize).toBe(2), 10_000);

    const ended = server.kill("SIGTERM");
    await vi.waitFor(() => expect(caller.start({ skill: "report" })).rejects.toMatchObject({ status: 503 }), 10_000);
    touch(server, "soon");
    expect(resultOf(await short)).toEqual({ text: "released" });
    expect(await following).toMatchObject({ reason: "UNAVAILABLE" });
    expect((await ended).code).toBe(0);

    touch(server, "later");
    await server.start();
    await caller.until(long.id, "COMPLETED");
  });
});

test("a SQLite file in use, or from a newer Legate, is refused with the reason", SLOW, async () => {
  const server = await spawnServer(AGENT);
  const { store, secret } = server.config;
  await expect(spawnServer(AGENT, { store, secret })).rejects.toThrow(/ended with 1: .*already using/s);
  expect(stateOf(await (await server.as()).send({ skill: "report" }))).toBe("COMPLETED");

  await server.kill();
  new Sqlite(store.slice("sqlite:".length)).exec("PRAGMA user_version = 999").close();
  await expect(server.start()).rejects.toThrow(/ended with 1: .*schema version 999.*Upgrade Legate/s);
});

/** The artifact chunks of a stream on any binding. Nothing is read ahead of whoever takes them. */
async function* chunksOf(server, binding, token, content) {
  const [request, headers] = [
    { message: message(content) },
    { "a2a-version": "1.0", authorization: `Bearer ${token}` },
  ];
  const stream =
    binding === "GRPC"
      ? openGrpc(grpcClient(server), "SendStreamingMessage", request, headers)
      : events(await openHttp(server, binding, "SendStreamingMessage", request, { headers }));
  for await (const event of stream) {
    const { artifactUpdate } = event.result ?? event;
    if (artifactUpdate) yield textOf(artifactUpdate.artifact);
  }
}

test.each([
  [200, "sqlite", "HTTP+JSON"],
  [50, "sqlite", "GRPC"],
  [50, STORES.at(-1), "JSONRPC"],
])(
  "a reader that stalls on %i MB costs no memory, holds up nothing and misses nothing, on %s and %s",
  SLOW,
  async (megabytes, kind, binding) => {
    const server = await spawnServer(AGENT, { kind, nodeArgs: ["--expose-gc"], ...ALL_BINDINGS });
    const caller = await server.as();
    const memory = async () => (await caller.send({ skill: "memory" })).parts[0].data;
    const before = await memory();
    const chunks = chunksOf(server, binding, caller.token, { skill: "flood", text: `${megabytes}` });
    const got = createHash("sha256").update((await chunks.next()).value);
    await allEnded(caller);
    expect((await memory()) - before).toBeLessThan(20e6);

    let count = 0;
    for await (const chunk of chunks) {
      got.update(chunk);
      if (++count === megabytes * 2) expect((await memory()) - before).toBeLessThan(20e6);
    }
    const sent = createHash("sha256");
    for (let chunk = 0; chunk < megabytes * 10; chunk++) sent.update(`${chunk}`.padEnd(100_000, "x"));
    expect([count > megabytes * 2, got.digest("hex")]).toEqual([true, sent.digest("hex")]);
  },
);
