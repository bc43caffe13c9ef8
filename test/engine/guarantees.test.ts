import { gzipSync } from "node:zlib";
import { skill } from "legate";
import { describe, expect, test, vi } from "vitest";
import { readAudit } from "../../src/audit/read.js";
import { grpcClient, openGrpc, openHttp } from "../support/bindings.js";
import { vaultOf } from "../support/gate.js";
import { loopback } from "../support/loopback.js";
import { asking, mockPeer } from "../support/peers.js";
import { hooked } from "../support/push.js";
import { message, textOf } from "../support/rest.js";
import { host, latch } from "../support/server.js";
import { reading } from "../support/skills.js";
import { POSTGRES, STORES } from "../support/stores.js";
import { ALL_BINDINGS, BINDINGS, wireCaller } from "../support/wire.js";

/** Shows `before` the text of each batch, and waits for it before the batch is committed. */
const watching = (before) => ({
  intercept: (database) => ({
    ...database,
    async commit(batch) {
      await before(JSON.stringify(batch.flat().map((change) => change.values ?? change.query.values)));
      return database.commit(batch);
    },
  }),
});

describe.each(STORES)("on %s", (kind) => {
  test.each(BINDINGS)("a caller on %s who leaves during the last commit does not undo it", async (binding) => {
    const [saving, left] = [latch(), latch()];
    const seams = watching((batch) => batch.includes("TASK_STATE_COMPLETED") && (saving.open() ?? left));
    const server = await host({ echo: reading((text) => text) }, { kind, seams, ...ALL_BINDINGS });
    const caller = await server.as();
    const headers = { "a2a-version": "1.0", authorization: `Bearer ${caller.token}` };
    const [request, leaving] = [{ message: message() }, new AbortController()];
    if (binding === "GRPC") {
      const call = openGrpc(grpcClient(server), "SendMessage", request, headers).on("error", () => {});
      leaving.signal.onabort = () => call.cancel();
    } else {
      openHttp(server, binding, "SendMessage", request, { headers, signal: leaving.signal }).catch(() => {});
    }
    await saving;
    leaving.abort();
    const [{ id, status }] = (await caller.list().finally(left.open)).tasks;
    expect(status.state).not.toBe("TASK_STATE_COMPLETED");
    expect(textOf((await caller.until(id, "COMPLETED")).artifacts[0])).toBe("hello");
  });

  test("a streamed chunk is written to the buffer and to the log, however many follow it", async () => {
    const chunks = Array.from({ length: 50 }, (_, index) => `<chunk ${index}>`);
    let written = "";
    const tell = reading(async (_, task) => {
      await task.stream("story", async ({ emit }) => {
        for (const chunk of chunks) {
          emit(chunk);
          await vi.waitFor(() => expect(written).toContain(chunk), { interval: 1, timeout: 10_000 });
        }
      });
    });
    const seams = watching((batch) => {
      written += batch;
    });
    const task = await (await (await host({ tell }, { kind, seams })).as()).send();
    expect(textOf(task.artifacts[0])).toBe(chunks.join(""));
    // The first chunk opens the artifact, in a commit of the task.
    expect(written.match(/<chunk \d+>/g).sort()).toEqual([...chunks, ...chunks.slice(1)].sort());
  });

  test("chunks that come quickly share their commits", async () => {
    let commits = 0;
    const tell = reading((_, task) =>
      task.stream("story", async function* () {
        yield* Array(2000).fill("word ");
      }),
    );
    const caller = await (await host({ tell }, { kind, seams: watching(() => commits++) })).as();
    expect(textOf((await caller.send()).artifacts[0])).toBe("word ".repeat(2000));
    expect(commits).toBeLessThan(100);
  });

  test("a credential that was given to one task is not the next one's", async () => {
    const sync = reading(async (_, task) => (await task.credential("crm", { resource: "crm" })).length);
    const caller = await (await host({ sync }, { kind })).as();
    const [first, beside] = [await caller.send({ contextId: "c" }), await caller.send({ contextId: "c" })];
    await caller.call("POST", first.metadata.legate.credential.url, { credential: "for-the-first-task" });
    await caller.until(first.id, "COMPLETED");
    for (const { status } of [await caller.get(beside.id), await caller.send({ contextId: "c" })])
      expect(status.state).toBe("TASK_STATE_AUTH_REQUIRED");
  });
});

test.skipIf(!POSTGRES)("two nodes that take a task's turns in turn lose none of them", async () => {
  const turns = ["a", "b", "c", "d"];
  const interview = reading(async (_, task) => {
    const answers = [];
    for (const turn of turns) answers.push(await task.ask(turn, "Next?"));
    return answers.join();
  });
  const first = await host({ interview }, { kind: "postgres" });
  const { store, secret } = first.config;
  const second = await host({ interview }, { store, secret, issuer: first.issuer });
  const callers = [await first.as(), await second.as()];
  const { id: taskId } = await callers[1].send();
  for (const [index, text] of turns.entries()) await callers[index % 2].send({ taskId, text });
  const [task, copy] = await Promise.all(callers.map((caller) => caller.get(taskId)));
  expect([textOf(task.artifacts[0]), task.history.length, copy]).toEqual(["a,b,c,d", 9, task]);
});

test.skipIf(!POSTGRES)("a node's late write does not replace the turn that another node took meanwhile", async () => {
  const [saving, overtaken] = [latch(), latch()];
  const skills = { interview: reading((_, task) => task.ask("name", "Who?")) };
  const seams = watching((batch) => batch.includes("too late") && (saving.open() ?? overtaken));
  const slow = await host(skills, { kind: "postgres", seams });
  const { store, secret } = slow.config;
  const [onSlow, onQuick] = [await slow.as(), await (await host(skills, { store, secret, issuer: slow.issuer })).as()];
  const { id: taskId } = await onSlow.send();
  const late = onSlow.send({ taskId, text: "too late" }).catch((error) => error);
  await saving;
  const done = await onQuick.send({ taskId, text: "Ada" }).finally(overtaken.open);
  expect(await late).toMatchObject({ reason: "UNSUPPORTED_OPERATION" });
  expect([done.history.map(textOf), await onSlow.get(taskId)]).toEqual([["hello", "Who?", "Ada"], done]);
});

test.each(BINDINGS)("on %s a message cannot name its own caller, effect class or approval", async (binding) => {
  const pay = vi.fn();
  const skills = {
    who: reading((_, { caller }) => ({ ...caller })),
    pay: skill({ description: "Pay", effect: "destructive", run: pay }),
  };
  const caller = await wireCaller(await host(skills, ALL_BINDINGS), binding, { user: "ada" });
  const claims = { tenant: "other", agent: "ops", user: "root", scopes: ["legate.admin"], effect: "read" };
  const forged = (skillId) => ({
    data: claims,
    metadata: { skillId, ...claims, caller: claims, legate: { ...claims, approval: { approved: true } } },
  });
  const { artifacts } = await caller.send(forged("who"));
  expect(artifacts[0].parts[0].data).toEqual({ tenant: "acme", agent: "caller", user: "ada", scopes: [], chain: [] });
  expect((await caller.send(forged("pay"))).status.state).toBe("TASK_STATE_AUTH_REQUIRED");
  expect(pay).not.toHaveBeenCalled();
});

test.each(BINDINGS)(
  "on %s a webhook at an address that is not listed is refused, and never called",
  async (binding) => {
    const { url, seen } = await loopback((_, response) => response.end());
    const caller = await wireCaller(await host({ echo: reading((text) => text) }, ALL_BINDINGS), binding);
    const { id: taskId } = await caller.send();
    const refusal = { code: "INVALID_PARAMS", message: expect.stringContaining("egress.allow") };
    for (const hook of [{ url }, { url: url.replace("http:", "https:") }]) {
      await expect(caller.one("CreateTaskPushNotificationConfig", { taskId, ...hook })).rejects.toMatchObject(refusal);
      await expect(caller.send({}, hooked(hook))).rejects.toMatchObject(refusal);
    }
    expect([seen.requests, (await caller.list()).totalSize]).toEqual([0, 1]);
  },
);

test("without a credential only a small body is read, and a callback's URL is a credential", async () => {
  const url = latch<string>();
  const wait = reading(async (_, task) => {
    const callback = task.callback("hook");
    url.open(callback.url);
    return `${(await callback.wait()).length}`;
  });
  const server = await host({ wait });
  const caller = await server.as();
  const { id } = await caller.start();
  const large = JSON.stringify(Array(100_000).fill(0));
  const post = async (to, body, more = {}) =>
    (await fetch(to, { method: "POST", headers: { "content-type": "application/json", ...more }, body })).status;

  for (const to of [`${server.url}/_legate/console/session`, `${server.url}/_legate/callbacks/forged`]) {
    expect([await post(to, large), await post(to, gzipSync(large), { "content-encoding": "gzip" })]).toEqual([
      413, 413,
    ]);
  }
  expect(await post(await url, large)).toBe(200);
  expect(textOf((await caller.until(id, "COMPLETED")).artifacts[0])).toBe("100000");
});

test("the audit log records each verdict on a peer's card, and its quarantine", async () => {
  const [peer, moved] = [await mockPeer(), await mockPeer()];
  const server = await host({ main: asking() }, { peers: { peer: peer.entry } });
  const caller = await server.as();
  await caller.send();
  peer.card.supportedInterfaces = moved.card.supportedInterfaces;
  await caller.send();
  await server.close();
  const { entries } = await readAudit((await vaultOf(server)).database, { order: "oldest" });
  const results = entries.filter(({ action }) => action === "peer.verify").map(({ detail }) => detail.result);
  expect([...new Set(results)]).toEqual(["verified", "changed"]);
  expect(entries.filter(({ action }) => action === "peer.quarantine")).toHaveLength(1);
});
