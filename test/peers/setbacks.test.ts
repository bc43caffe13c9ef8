import { setTimeout as sleep } from "node:timers/promises";
import { decodeJwt } from "jose";
import { skill } from "legate";
import { describe, expect, it, vi } from "vitest";
import { loopback } from "../support/loopback.js";
import { SAFE } from "../support/mock-agent.js";
import {
  asking,
  chainOf,
  dataOf,
  done,
  mockPeer,
  outcomeOf,
  Score,
  statusOf,
  taskIn,
  WRITES,
} from "../support/peers.js";
import { restCaller } from "../support/rest.js";
import { host, latch } from "../support/server.js";

const leaf = (run, settings = {}) => ({ main: skill({ description: "Answers", effect: "read", ...settings, run }) });
const ALICE = { user: "alice", scopes: ["legate.cancel"] };
const entry = { effect: "write" };
const tasksAt = async (server) => (await restCaller(() => server.url, [...server.door.tokens].at(-1)).list()).tasks;
const callerOf = async (peer) => (await host({ main: asking() }, { peers: { peer: peer.entry } })).as(ALICE);

describe("a send in doubt that is no longer wanted", () => {
  /** Cancels a task whose send a proxy answers with 502, either without passing it on or after doing so. */
  async function inDoubt({ arrives }) {
    const runs = [];
    const acts = leaf((input) => runs.push(input) && { risk: 1 }, { effect: "write" });
    const [a, b] = await chainOf([{ skills: { main: asking({}, WRITES) } }, { skills: acts, entry }]);
    const proxy = { sends: 0 };
    const { url } = await loopback(async (request, response) => {
      const body = request.method === "POST" ? Buffer.concat(await request.toArray()) : undefined;
      const { authorization = "", "idempotency-key": key = "" } = request.headers;
      const headers = { authorization, "a2a-version": "1.0", "content-type": "application/json" };
      const lost = body !== undefined && !String(decodeJwt(authorization.slice(7)).scope).includes("legate.cancel");
      const onward = { method: request.method, body, headers: key ? { ...headers, "idempotency-key": key } : headers };
      const answer = lost && !arrives ? undefined : await fetch(b.url + request.url, onward);
      if (lost) return void (++proxy.sends && response.writeHead(502).end());
      response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") });
      response.end(await answer.text());
    });
    b.door.target = () => url;
    const alice = await a.as(ALICE);
    const { id } = await alice.start("pay");
    await vi.waitFor(() => expect(proxy.sends).toBeGreaterThan(0), 10_000);
    await alice.cancel(id);
    return { runs, legate: (await alice.until(id, "CANCELED")).metadata.legate };
  }

  it("is not started by the cancel, if it never arrived", async () => {
    const { runs, legate } = await inDoubt({ arrives: false });
    expect(runs).toEqual([]);
    expect(legate).toMatchObject({ outcome: "canceled", effects: [{ status: "not_happened" }] });
  });

  it("is listed as done, if it arrived", async () => {
    const { runs, legate } = await inDoubt({ arrives: true });
    expect(runs).toEqual(["pay"]);
    expect(legate).toMatchObject({ outcome: "canceled", effects: [{ status: "happened" }] });
  });

  it("is not started after its deadline", async () => {
    const runs = [];
    const server = await host(leaf((input) => runs.push(input), { effect: "write" }));
    const task = await (await server.as()).send({ metadata: { legate: { deadline: "2020-01-01T00:00:00Z" } } });
    expect([outcomeOf(task), runs]).toEqual(["failed_before_effect", []]);
  });
});

describe("a peer that is down for a while", () => {
  async function waiting(run) {
    const [a, b] = await chainOf([{ skills: { main: asking({}, WRITES) } }, { skills: leaf(run, WRITES), entry }]);
    const alice = await a.as(ALICE);
    return { a, b, alice, id: (await alice.start()).id };
  }

  it("is found again, also by a caller that restarted meanwhile", async () => {
    const { a, b, alice, id } = await waiting((_, task) => task.ask("risk", "How risky?", { schema: Score }));
    await alice.until(id, "INPUT_REQUIRED");
    await b.close();
    await alice.start({ taskId: id, data: { risk: 4 } });
    await a.restart();
    await sleep(700);
    await b.restart();
    expect(dataOf(await alice.until(id, "COMPLETED"))).toEqual({ risk: 4 });
  });

  it("is still told of a cancel", async () => {
    const { b, alice, id } = await waiting((_, task) => task.ask("never", "Well?"));
    await alice.until(id, "INPUT_REQUIRED");
    await b.close();
    const canceling = alice.cancel(id);
    await sleep(2500);
    await b.restart();
    await canceling;
    expect(outcomeOf(await alice.until(id, "CANCELED"))).toBe("canceled");
    expect((await tasksAt(b)).map(outcomeOf)).toEqual(["canceled"]);
  });
});

describe("delegations side by side", () => {
  const both = {
    main: skill({
      description: "Asks twice",
      ...WRITES,
      peers: ["peer"],
      run: (_, task) =>
        Promise.all(["x", "y"].map((input) => task.delegate(input, { peer: "peer", input, output: Score }))),
    }),
  };
  const asks = leaf((input, task) => task.ask("risk", `How risky is ${input}?`, { schema: Score }), WRITES);

  it("each get the answer to their own question, across a restart", async () => {
    const [a, b] = await chainOf([{ skills: both }, { skills: asks, entry }]);
    const alice = await a.as(ALICE);
    let task = await alice.send();
    for (const _ of [1, 2]) {
      await a.restart();
      task = await alice.send({ taskId: task.id, data: { risk: statusOf(task).includes("x?") ? 1 : 2 } });
    }
    expect(dataOf(task)).toEqual([{ risk: 1 }, { risk: 2 }]);
    expect(await tasksAt(b)).toHaveLength(2);
  });

  it("share a token where their terms are the same, and only there", async () => {
    const peer = await mockPeer();
    const run = (_, task) =>
      Promise.all(
        ["a", "b", "c"].map((input) =>
          task.delegate(input, { peer: "peer", input, output: Score, redelegate: input !== "c" }),
        ),
      );
    const main = skill({ description: "Asks thrice", effect: "read", peers: ["peer"], run });
    const alice = await (await host({ main }, { peers: { peer: peer.entry } })).as(ALICE);
    await alice.send();
    await alice.send();
    const usersOf = (token) =>
      peer.requests.filter((it) => it.token === token).map((it) => it.body.message.parts[0].text);
    const tokens = [...new Set(peer.requests.map(({ token }) => token))];
    expect(tokens.map((token) => usersOf(token).sort().join("")).sort()).toEqual(["ab", "ab", "c", "c"]);
  });

  it("are all canceled", async () => {
    const [a, b] = await chainOf([{ skills: both }, { skills: asks, entry }]);
    const alice = await a.as(ALICE);
    const { id } = await alice.send();
    await alice.cancel(id);
    expect(outcomeOf(await alice.until(id, "CANCELED"))).toBe("canceled");
    expect((await tasksAt(b)).map(outcomeOf)).toEqual(["canceled", "canceled"]);
  });
});

describe("a peer's task", () => {
  it("that is canceled there while it is followed is an error, and no unknown outcome", async () => {
    const started = latch();
    const sleeps = leaf((_, task) => started.open(task.id) ?? task.sleep("long", 600_000), {
      ...WRITES,
      scopes: ["legate.cancel"],
    });
    const scopes = ["legate.cancel"];
    const [a, b] = await chainOf([
      { skills: { main: asking({ scopes }, { ...WRITES, scopes }) } },
      { skills: sleeps, entry },
    ]);
    const sending = (await a.as(ALICE)).send();
    const id = await started;
    await sleep(300);
    await restCaller(() => b.url, [...b.door.tokens][0]).cancel(id);
    const task = await sending;
    expect(outcomeOf(task)).toBe("completed");
    expect(dataOf(task)).toMatchObject({ code: "PEER_FAILED", happened: false });
  });

  it("with much output does not have an old question asked again", async () => {
    const verbose = leaf(async (_, task) => {
      await task.ask("first", "First?");
      await task.artifact("notes", "x".repeat(1_200_000));
      await task.ask("second", "Second?");
      await task.sleep("think", 300);
      return { risk: 1 };
    });
    const [a] = await chainOf([{ skills: { main: asking() } }, { skills: verbose }]);
    const alice = await a.as(ALICE);
    const { id: taskId } = await alice.send();
    expect(statusOf(await alice.send({ taskId }))).toBe("Second?");
    const last = await alice.send({ taskId });
    expect(last.status).toMatchObject({ state: "TASK_STATE_COMPLETED" });
  });

  it("gets its answer although the question's timestamp has moved", async () => {
    const message = { messageId: "q", role: "ROLE_AGENT", parts: [{ text: "Sure?" }] };
    let answered = false;
    const peer = await mockPeer(({ body }) => {
      answered ||= body?.message.taskId !== undefined;
      const status = { state: "TASK_STATE_INPUT_REQUIRED", message, timestamp: new Date().toISOString() };
      const task = answered ? done() : taskIn("INPUT_REQUIRED", { status });
      return body ? { task } : task;
    });
    const alice = await callerOf(peer);
    const { id: taskId } = await alice.send();
    expect((await alice.send({ taskId })).status.state).toBe("TASK_STATE_COMPLETED");
  });

  it("gets its answer although other work there has made it show the question anew", async () => {
    const woke = latch();
    const busy = leaf(async (_, task) => {
      const pause = task.sleep("pause", 400).then(() => woke.open());
      return (await Promise.all([task.ask("risk", "How risky?", { schema: Score }), pause]))[0];
    });
    const [a, b] = await chainOf([{ skills: { main: asking() } }, { skills: busy }]);
    const alice = await a.as(ALICE);
    const { id: taskId } = await alice.send();
    await woke;
    await vi.waitFor(async () => expect((await tasksAt(b))[0].status.state).toBe("TASK_STATE_INPUT_REQUIRED"), 10_000);
    expect((await alice.send({ taskId, data: { risk: 5 } })).status.state).toBe("TASK_STATE_COMPLETED");
  });

  it("that refuses a credential has it asked for again", async () => {
    const metadata = { legate: { credential: { name: "bank", resource: "https://bank.example" } } };
    let taken = false;
    const capabilities = { ...SAFE.capabilities, streaming: false };
    const peer = await mockPeer(
      ({ body }, response) => {
        if (body?.credential === "the wrong one") return response.writeHead(400).end();
        taken ||= body?.credential !== undefined;
        const task = taken ? done() : taskIn("AUTH_REQUIRED", { metadata });
        return body ? { task } : task;
      },
      { capabilities },
    );
    const alice = await callerOf(peer);
    const { id, metadata: first } = await alice.send();
    await alice.call("POST", first.legate.credential.url, { credential: "the wrong one" });
    const again = await alice.until(id, "AUTH_REQUIRED", 5000);
    await alice.call("POST", again.metadata.legate.credential.url, { credential: "the right one" });
    expect(dataOf(await alice.until(id, "COMPLETED"))).toEqual({ risk: 1 });
  });
});
