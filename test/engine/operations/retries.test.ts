import { describe, expect, test, vi } from "vitest";
import { textOf } from "../../support/rest.js";
import { host, latch } from "../../support/server.js";
import {
  asking,
  EVERYWHERE,
  echo,
  reading,
  replying,
  resultOf,
  stateOf,
  times,
  writing,
} from "../../support/skills.js";
import { ALL_BINDINGS, wireCaller } from "../../support/wire.js";

const REUSED = { code: "INVALID_PARAMS", metadata: { cause: "ID_REUSED" } };
const distinct = (values) => [...new Set(values)];

describe.each(EVERYWHERE)("retries on %s and %s", (kind, binding) => {
  async function start(skills) {
    const server = await host(skills, { kind, ...ALL_BINDINGS });
    return { server, caller: await wireCaller(server, binding) };
  }

  test("twenty copies at once make one task: while it runs, once it has ended, and after a restart", async () => {
    const held = latch();
    const charge = vi.fn(() => held.then(() => "charged"));
    const { server, caller } = await start({ charge: writing(charge) });
    const copy = { messageId: "pay-1" };
    const early = await times(20, () => caller.start(copy));
    const blocked = times(5, () => caller.send(copy));
    const streamed = caller.stream(copy);
    held.open();
    const [done] = await blocked;
    expect(resultOf(done)).toEqual({ text: "charged" });
    const last = (await streamed).at(-1);
    expect(stateOf(last.task ?? last.statusUpdate)).toBe("COMPLETED");

    await server.restart();
    expect(await times(20, () => caller.send(copy))).toEqual(Array(20).fill(done));
    expect(distinct(early.map(({ id }) => id))).toEqual([done.id]);
    expect([charge.mock.calls.length, (await caller.list()).totalSize]).toEqual([1, 1]);
  });

  test("other content under a used id is refused, and another order of keys is not other content", async () => {
    const { caller } = await start({ echo, other: echo });
    const first = { messageId: "m", skill: "echo", data: { a: 1, b: 2 } };
    const { id } = await caller.send(first);
    expect((await caller.send({ ...first, data: { b: 2, a: 1 } })).id).toBe(id);
    for (const change of [{ data: { a: 1, b: 3 } }, { skill: "other" }, { contextId: "c" }]) {
      await expect(caller.send({ ...first, ...change })).rejects.toMatchObject(REUSED);
    }
    expect((await caller.list()).totalSize).toBe(1);
  });

  test("an Idempotency-Key holds across message ids, and ties each id to its task", async () => {
    const { server, caller } = await start({ echo });
    const keyed = (key) => ({ headers: { "idempotency-key": key } });
    const ids = distinct((await times(20, (n) => caller.send({ messageId: `m${n}` }, keyed("k")))).map(({ id }) => id));
    expect(ids).toHaveLength(1);
    await server.restart();
    expect([(await caller.send({}, keyed("k"))).id]).toEqual(ids);
    expect([(await caller.send({ messageId: "m19" })).id]).toEqual(ids);
    await expect(caller.send("other", keyed("k"))).rejects.toMatchObject(REUSED);
    await caller.send({}, keyed("second"));
    await expect(caller.send({ messageId: "m0" }, keyed("second"))).rejects.toMatchObject(REUSED);
  });

  test("copies of an answer count once, and never answer the next question", async () => {
    const twice = reading(async (_, task) => [await task.ask("a", "First?"), await task.ask("b", "Second?")]);
    const { server, caller } = await start({ twice });
    const { id: taskId, contextId } = await caller.send();
    const answer = { taskId, messageId: "answer", text: "one" };
    const copies = await times(20, () => caller.send(answer));
    expect(distinct(copies.map(({ status }) => textOf(status.message)))).toEqual(["Second?"]);
    await server.restart();
    expect(await caller.send({ ...answer, contextId })).toEqual(copies[0]);
    await expect(caller.send({ ...answer, text: "changed" })).rejects.toMatchObject(REUSED);

    const done = await caller.send({ taskId, text: "two" });
    expect(done.history.map(textOf)).toEqual(["hello", "First?", "one", "Second?", "two"]);
    expect(await caller.send(answer)).toEqual(done);
  });

  test("of different answers at once, one is taken and the others are refused", async () => {
    const { caller } = await start({ asking });
    const { id: taskId } = await caller.send();
    const outcomes = await times(8, (n) => caller.send({ taskId, text: `answer ${n}` }).catch((error) => error));
    const winner = outcomes.findIndex((outcome) => outcome.id);
    expect(outcomes.filter(({ code }) => code === "UNSUPPORTED_OPERATION")).toHaveLength(7);
    const task = await caller.get(taskId);
    expect([resultOf(task), task.history.length]).toEqual([{ text: `answer ${winner}` }, 3]);
  });

  test("copies of a message all get the same reply, which makes no task", async () => {
    const { server, caller } = await start({ roll: replying(() => crypto.randomUUID()) });
    const copies = await times(20, () => caller.send({ messageId: "m" }));
    await server.restart();
    expect(await caller.stream({ messageId: "m" })).toEqual([{ message: copies[0] }]);
    expect(copies).toEqual(Array(20).fill(copies[0]));
    await expect(caller.send({ messageId: "m", text: "other" })).rejects.toMatchObject(REUSED);
    expect((await caller.list()).totalSize).toBe(0);
  });

  test("deduplicate: false makes a task of each copy, unless they share an Idempotency-Key", async () => {
    const { caller } = await start({ echo: { ...echo, deduplicate: false } });
    await times(3, () => caller.send({ messageId: "m" }));
    await times(3, () => caller.send({ messageId: "m" }, { headers: { "idempotency-key": "k" } }));
    expect((await caller.list()).totalSize).toBe(4);
  });
});
