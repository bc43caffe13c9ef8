/** A value is checked once, and what a call returns may hold more than JSON. */
import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { skill } from "legate";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { decodeValue, encodeValue } from "../../../src/engine/values/serialize.js";
import { writing } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";
import { askLast, deployed, world } from "./support.js";

const RICH = {
  at: new Date(0),
  prices: new Map([["a", 1n]]),
  tags: new Set(["x"]),
  url: new URL("https://shop.example/a"),
  bytes: Uint8Array.of(1, 2),
  buffer: Buffer.from("ab"),
};

class Money {
  constructor(readonly cents) {}
}

describe.each(STORES)("on %s", (kind) => {
  test("a skill runs with the input that its approver saw", async () => {
    const run = vi.fn();
    const input = z.object({ cents: z.int(), reference: z.string().default(randomUUID) });
    const agent = await deployed(skill({ description: "Pay", effect: "external_write", input, run }), { kind });
    const task = await agent.send({ cents: 5 });
    const { args } = task.approval;
    await agent.restart();
    await task.approve();
    expect(run).toHaveBeenCalledExactlyOnceWith(args, expect.anything());
  });

  test("policy judges a later operation on that same input", async () => {
    const seen = new Set();
    const input = z.object({ reference: z.string().default(randomUUID) });
    const decide = ({ args }) => Boolean(seen.add(args.reference));
    const agent = await deployed(
      writing((_, task) => askLast(task), { input }),
      { kind, config: { policy: { decide } } },
    );
    await (await agent.send({})).answer("bye");
    expect(seen.size).toBe(1);
  });

  test("an input, an answer, a callback and a peer's or a tool's result that once fit are not checked again", async () => {
    let [late, url] = [false, ""];
    const schema = z.object({ at: z.coerce.date(), id: z.string().default(randomUUID) }).refine(() => !late, "is past");
    const sent = { at: "2030-01-01T00:00:00.000Z" };
    const seen = [];
    const booking = writing(
      async (input, task) => {
        const hook = task.callback("hook", { schema });
        url = hook.url;
        seen.push([
          input,
          await task.ask("when", "When?", { schema }),
          await hook.wait(),
          await task.delegate("peer", { peer: "peer", input: "When?", output: schema }),
          await task.tool("tool", { tool: "calendar.next", output: schema }),
        ]);
        await askLast(task);
      },
      { input: schema, peers: ["peer"], tools: ["calendar.next"] },
    );
    const agent = await deployed(booking, {
      kind,
      peers: { peer: () => sent },
      tools: { "calendar.next": () => sent },
    });
    const task = await (await agent.send(sent)).answer(sent);
    await agent.post(url, sent);
    late = true;
    expect((await task.answer("bye")).outcome).toBe("completed");
    expect(seen[0]).toEqual(Array(5).fill({ at: new Date(sent.at), id: expect.any(String) }));
    expect(seen).toEqual([seen[0], seen[0]]);
  });

  test("an answer that was refused stays refused", async () => {
    let lenient = false;
    const schema = z.string().refine((text) => lenient || text === "good");
    const asking = writing(
      async (_, task) => (await Promise.all([task.ask("q", "?", { schema }), task.sleep("nap", 1000)]))[0],
    );
    const agent = await deployed(asking, { kind });
    const task = await (await agent.send()).answer("bad");
    lenient = true;
    await agent.advance("1s");
    expect((await task.answer("good")).text).toBe("good");
  });

  test("a class instance is parsed again, and the task pauses if its JSON is not the same", async () => {
    let fee = 0;
    const input = z.int().transform((cents) => new Money(cents + fee));
    const quoting = writing(async (money, task) => (await askLast(task)) && [money instanceof Money, money.cents], {
      input,
    });
    const agent = await deployed(quoting, { kind });
    const [same, changed] = [await agent.send(5), await agent.send(5)];
    expect((await same.answer("bye")).data).toEqual([true, 5]);
    fee = 1;
    expect((await changed.answer("bye")).paused).toMatchObject({ reason: "diverged" });
  });

  test("a result may hold a Date, Map, Set, BigInt, URL or bytes, which its compensation gets too", async () => {
    const [seen, compensate] = [[], vi.fn()];
    const charging = writing(async (_, task) => {
      seen.push(
        await task.step("load", () => RICH),
        await task.effect("pay", { args: 1, run: () => RICH, compensate }),
      );
      await askLast(task);
    });
    await (await (await deployed(charging, { kind })).send()).cancel();
    expect(seen).toStrictEqual(Array(4).fill(RICH));
    expect(compensate.mock.calls[0][1].result).toStrictEqual(RICH);
  });

  test("an effect whose result is a class instance fails its task, and is compensated with the result's JSON", async () => {
    const compensate = vi.fn();
    const charging = writing((_, task) =>
      task.effect("pay", { args: 1, run: () => ({ paid: new Money(5) }), compensate }),
    );
    const task = await (await deployed(charging, { kind })).send();
    expect([task.outcome, task.statusText]).toEqual([
      "failed_after_effect",
      expect.stringContaining("it.paid is a Money"),
    ]);
    expect(compensate.mock.calls[0][1].result).toEqual({ paid: { cents: 5 } });
  });

  test("an effect's args stay JSON", async () => {
    const { done, act } = world();
    const paying = writing((_, task) => task.effect("pay", act({ at: new Date() })));
    const task = await (await deployed(paying, { kind })).send();
    expect([task.statusText, done]).toEqual([expect.stringContaining("it.at is a Date"), []]);
  });
});

test("plain JSON is stored as it is, and any value reads back the same before and after the store", () => {
  const throughStore = (stored) => JSON.parse(JSON.stringify(stored));
  const plain = fc.property(fc.jsonValue(), (value) => {
    expect(JSON.stringify(encodeValue(value))).toBe(JSON.stringify({ result: value }));
  });
  fc.assert(plain, { seed: 14 });
  const anything = fc.anything({
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    key: fc.constantFrom("a", "b", "1"),
  });
  const same = fc.property(anything, (value) => {
    expect(decodeValue(throughStore(encodeValue(value)))).toStrictEqual(decodeValue(encodeValue(value)));
  });
  fc.assert(same, { seed: 14, numRuns: 500 });
});
