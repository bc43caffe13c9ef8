import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { parts } from "legate";
import { describe, expect, test, vi } from "vitest";
import { applyArtifactUpdate } from "../../../src/protocol/artifacts.js";
import { encodeFrames } from "../../../src/protocol/binary/encode.js";
import { OPERATIONS } from "../../../src/protocol/operations.js";
import { openHttp, openHttp2 } from "../../support/bindings.js";
import { collect, textOf } from "../../support/rest.js";
import { host, latch } from "../../support/server.js";
import { asking, EVERYWHERE, reading, resultOf, stateOf, times, untilAborted } from "../../support/skills.js";
import { STORES } from "../../support/stores.js";
import { ALL_BINDINGS, BINDINGS, wireCaller } from "../../support/wire.js";

const EVENT_LIMIT = 4 * 1024 * 1024;
const after = (event) => ({ "last-event-id": String(event) });
const statesOf = (events) => events.flatMap((event) => stateOf(event.task ?? event.statusUpdate) ?? []);

/** The artifacts that a reader has after these events. */
function fold(events) {
  const artifacts = structuredClone(events[0].task.artifacts ?? []);
  for (const { artifactUpdate } of events) if (artifactUpdate) applyArtifactUpdate(artifacts, artifactUpdate);
  return artifacts;
}

/** Compares without printing megabytes on a failure. */
const expectSame = (actual, expected) => expect(JSON.stringify(actual) === JSON.stringify(expected)).toBe(true);

describe.each(EVERYWHERE)("streams on %s and %s", (kind, binding) => {
  async function start(skills) {
    const server = await host(skills, { kind, ...ALL_BINDINGS });
    return { server, caller: await wireCaller(server, binding) };
  }

  test("Last-Event-ID gives a bare Task and each later event once, during the task and after its end", async () => {
    const [reached, held] = [latch<string>(), latch()];
    const tell = reading(async (_, task) => {
      await task.progress("Starting");
      await task.stream("story", async ({ emit }) => emit("one "));
      reached.open(task.id);
      await held;
      return "end";
    });
    const { server, caller } = await start({ tell });
    const sending = caller.stream({ messageId: "m" });
    const id = await reached;
    const resuming = caller.all("SubscribeToTask", { id }, after(3));
    await caller.get(id);
    held.open();
    const whole = await sending;
    expect(whole).toHaveLength(7);
    expect((await resuming).slice(1)).toEqual(whole.slice(3));

    await server.restart();
    for (let event = 0; event <= whole.length; event++) {
      const [{ task }, ...rest] = await caller.all("SubscribeToTask", { id }, after(event));
      const seen = whole.slice(0, Math.max(event, 1));
      expect(rest).toEqual(whole.slice(seen.length));
      expect([stateOf(task), task.artifacts, task.history]).toEqual([statesOf(seen).at(-1), undefined, undefined]);
    }
    expect((await caller.stream({ messageId: "m" }, after(4))).slice(1)).toEqual(whole.slice(4));
    await expect(caller.all("SubscribeToTask", { id }, after(8))).rejects.toMatchObject({ field: "Last-Event-ID" });
    await expect(caller.all("SubscribeToTask", { id })).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION" });
  });

  test("large text, a large file and large data come in events under 4 MiB, and are whole again", async () => {
    const content = [
      { text: `a${"😀\0".repeat(550_000)}` },
      { raw: randomBytes(2 ** 20).toString("base64"), filename: "a.bin", mediaType: "application/octet-stream" },
      { data: { rows: ['"\0'.repeat(550_000)] }, mediaType: "application/json" },
    ];
    const { server, caller } = await start({ large: reading(() => parts(...content)) });
    const events = await caller.stream();
    for (const event of events) expect(Buffer.byteLength(JSON.stringify(event))).toBeLessThan(EVENT_LIMIT);
    expect(fold(events)[0].parts).toEqual(content);
    expect((await (await server.as()).get(events[0].task.id)).artifacts[0].parts).toEqual(content);
  });

  test("a send's stream ends at a question, and the answer's stream goes on from there", async () => {
    const { caller } = await start({ asking });
    // The first message is too large to be repeated in an event.
    const first = await caller.stream("x".repeat(EVENT_LIMIT + 1));
    expect(statesOf(first)).toEqual(["SUBMITTED", "WORKING", "INPUT_REQUIRED"]);
    const second = await caller.stream({ taskId: first[0].task.id, text: "teal" });
    expect(statesOf(second).join()).toMatch(/^(WORKING,)?COMPLETED$/);
    expect(fold(second).map(textOf)).toEqual(["teal"]);
  });
});

describe.each(STORES)("streams on %s", (kind) => {
  test.each([10, 20_000])("readers who join midway through chunks of %i characters get it all", async (size) => {
    const [midway, held] = [latch(), latch()];
    const chunks = Array.from({ length: 200 }, (_, n) => `${n}`.padEnd(size, "."));
    const count = reading((_, task) =>
      task.stream("count", async ({ emit }) => {
        for (const [index, chunk] of chunks.entries()) {
          if (index === 100) midway.open();
          if (index === 199) await held;
          await emit(chunk);
          await new Promise(setImmediate);
        }
      }),
    );
    const caller = await (await host({ count }, { kind })).as();
    const { id } = await caller.start();
    await midway;
    const readers = await times(4, () => caller.subscribe(id));
    held.open();
    for (const events of await Promise.all(readers.map(collect))) {
      expectSame(fold(events).map(textOf), [chunks.join("")]);
      const ids = events.map((event) => event.id).filter(Boolean);
      expect(ids).toEqual(ids.map((_, index) => ids[0] + index));
    }
  });

  test("the task goes on when its caller leaves, blocked or streaming", async () => {
    const [started, held] = [[], latch()];
    const slow = reading(async (_, task) => {
      started.push(task.id);
      await held;
      return task.signal.aborted;
    });
    const caller = await (await host({ slow }, { kind })).as();
    const leaving = new AbortController();
    const sends = Promise.allSettled([caller.send({}, leaving), collect(caller.stream({}, leaving))]);
    await vi.waitFor(() => expect(started).toHaveLength(2), 10_000);
    leaving.abort();
    await sends;
    await caller.list();
    held.open();
    for (const id of started) expect(resultOf(await caller.until(id, "COMPLETED")).data).toBe(false);
  });
});

test("a stream over a limit is refused before it makes a task, and a closed one frees its place", async () => {
  const server = await host({ wait: reading(untilAborted) }, { limits: { streams: 3, streamsPerOwner: 2 } });
  const [caller, other] = [await server.as(), await server.as({ agent: "other" })];
  const leaving = new AbortController();
  const open = [await caller.stream({}, leaving), await caller.stream()];
  await expect(caller.stream()).rejects.toMatchObject({
    status: 429,
    message: expect.stringContaining("limits.streamsPerOwner"),
  });
  open.push(await other.stream());
  await expect(other.stream()).rejects.toThrow("(limits.streams)");
  expect((await caller.list()).totalSize).toBe(2);
  leaving.abort();
  await vi.waitFor(() => caller.stream(), 10_000);
  expect((await open[2].next()).value.id).toBe(1);
});

test.each(BINDINGS)("a quiet stream on %s gets heartbeats", async (binding) => {
  const server = await host({ asking }, { streams: { heartbeat: 20 }, ...ALL_BINDINGS });
  const caller = await server.as();
  const request = { id: (await caller.send()).id };
  const headers = { "a2a-version": "1.0", authorization: `Bearer ${caller.token}` };
  if (binding === "GRPC") {
    const frame = encodeFrames(OPERATIONS.SubscribeToTask.request, [request]);
    const call = openHttp2(server, "SubscribeToTask", headers).end(frame).resume();
    for (const _ of [1, 2, 3]) await once(call.session, "ping");
    return expect(call.closed).toBe(false);
  }
  const { body } = await openHttp(server, binding, "SubscribeToTask", request, { headers });
  let text = "";
  for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.endsWith(":\n\n:\n\n")) break;
  }
  expect(text).toMatch(/^id: \d+\ndata: .*\n\n:\n\n/s);
});

test("a stream ends when the credential that opened it expires", async () => {
  const server = await host(
    { asking },
    { auth: { authenticate: () => ({ agent: "a", expiresAt: Date.now() + 300 }) } },
  );
  const caller = await server.as();
  const { id } = await caller.send();
  await expect(collect(caller.subscribe(id))).rejects.toMatchObject({ reason: "UNAUTHENTICATED" });
});
