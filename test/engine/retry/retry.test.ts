import { EffectRefused, skill } from "legate";
import { crashTest, testAgent } from "legate/testing";
import sql from "sql-template-tag";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { paying, rowsOf, staged, writing } from "../../support/effects.js";
import { agentOf } from "../../support/server.js";
import { newStore, STORES } from "../../support/stores.js";

/** A payment and a mail, which record what they did. The mail throws while `broken` is set. */
function world() {
  const it = {
    broken: true,
    done: [],
    pay: (task, more = {}) =>
      task.effect("pay", { args: { reference: task.id }, run: () => it.done.push("paid") && "r-1", ...more }),
    mail: (task) =>
      task.step("mail", () => {
        if (it.broken) throw new Error("The mail server is down");
        it.done.push("mailed");
      }),
  };
  return it;
}

const refusal = (task) =>
  task.retry().then(
    () => "it was retried",
    ({ message }) => message,
  );

describe.each(STORES)("a retry on %s", (kind) => {
  test("goes on from the failed call, through a retry of a retry, and keeps keys and once claims", async () => {
    const it = world();
    const refund = writing(async (_, task) => {
      const receipt = await it.pay(task, { once: "order-1" });
      await it.mail(task);
      return receipt;
    });
    const store = await newStore(kind);
    const agent = await staged(refund, { ...store, replay: true });
    const first = await agent.send("refund");
    const second = await first.retry();
    expect([first.outcome, second.outcome]).toEqual(["failed_after_effect", "failed_after_effect"]);
    expect(await refusal(first)).toContain(`retried already, as task ${second.id}`);

    it.broken = false;
    const third = await second.retry();
    expect(third).toMatchObject({ outcome: "completed", text: "r-1", effects: first.effects });
    expect(third.task).toMatchObject({ contextId: first.task.contextId, metadata: { legate: { retryOf: second.id } } });
    expect((await agent.send("again")).outcome).toBe("rejected");
    expect(it.done).toEqual(["paid", "mailed"]);
    if (kind === "postgres")
      expect(await rowsOf({ config: store }, sql`SELECT holder FROM claims WHERE place = -2`)).toEqual([
        { holder: third.id },
      ]);
  });
});

test("two retries that share one commit make one task", async () => {
  const it = world();
  const failed = await (await staged(writing((_, task) => it.pay(task).then(() => it.mail(task))))).send("refund");
  it.broken = false;
  const results = await Promise.all([refusal(failed), refusal(failed)]);
  expect(results).toEqual(["it was retried", expect.stringContaining("retried already")]);
  expect(it.done).toEqual(["paid", "mailed"]);
});

test("no crash during a retry repeats an effect", async () => {
  let it;
  const refund = writing(async (_, task) => {
    await task.effect("pay", { args: {}, idempotent: true, run: (_, { key }) => void it.keys.add(key) });
    await it.mail(task);
  });
  await crashTest(agentOf({ refund }), async (agent) => {
    it = Object.assign(world(), { keys: new Set() });
    const failed = await agent.send("refund");
    it.broken = false;
    expect((await failed.retry()).outcome).toBe("completed");
    expect(it.keys.size).toBe(1);
  });
});

test("an error that the handler caught stays, and a refused effect is approved and tried anew", async () => {
  const it = world();
  const keys = [];
  let lookups = 0;
  const notify = (_, { key }) => {
    keys.push(key);
    if (it.broken) throw new EffectRefused("Mailbox full");
  };
  const agent = await staged(
    paying(async (_, task) => {
      await task.step("look up", () => Promise.reject(new Error(`Failed ${++lookups}`))).catch(() => it.pay(task));
      await task
        .effect("notify", { args: { to: it.broken ? "nobody" : "ada" }, run: notify, approvalTimeout: 60_000 })
        .catch((cause) => {
          throw new Error("Could not notify", { cause });
        });
    }),
  );
  const failed = await (await (await agent.send("refund")).approve()).approve();
  it.broken = false;
  await agent.advance("1h");
  const retry = await failed.retry();
  expect(retry.approval).toMatchObject({ effect: "notify", args: { to: "ada" } });
  expect((await retry.approve()).outcome).toBe("completed");
  expect({ done: it.done, lookups, keys: new Set(keys).size }).toEqual({ done: ["paid"], lookups: 1, keys: 2 });
});

test("answers and callback URLs carry over, a wait that timed out starts again, and a credential is asked anew", async () => {
  const urls = [];
  const agent = await staged(
    writing(async (_, task) => {
      const size = await task.ask("size", "Which size?");
      const token = await task.credential("shop", { resource: "https://shop.test" });
      const shipped = task.callback("shipped", { timeout: 60_000 });
      await task.effect("order", { args: { url: shipped.url }, run: ({ url }) => void urls.push(url) });
      return `${size} ${token.length} ${await shipped.wait()}`;
    }),
  );
  const failed = await (await (await agent.send("order")).answer("large")).supply("first-token");
  await agent.advance("2m");
  const retry = await (await failed.retry()).supply("the-second-token");
  expect(retry.state).toBe("TASK_STATE_WORKING");
  await agent.post(urls[0], "today");
  expect({ text: retry.text, orders: urls.length }).toEqual({ text: "large 16 today", orders: 1 });
});

test("a retry has what the failed task sent, less a stream that broke off", async () => {
  const it = world();
  let outlines = 0;
  const report = skill({
    description: "Reports",
    effect: "read",
    resumable: true,
    async run(_, task) {
      await task.artifact("title", "Sales");
      await task.stream("outline", ({ emit }) => emit(`Outline ${++outlines}`));
      if (!it.broken) await task.ask("go", "Go on?");
      await task.stream("body", async ({ emit }) => {
        await emit("Up ");
        if (it.broken) throw new Error("The model stopped");
        await emit("a lot");
      });
    },
  });
  const failed = await (await staged(report)).send("report");
  it.broken = false;
  const retry = await failed.retry();
  expect(retry.text).toBe("Sales\nOutline 1");
  expect((await retry.answer("yes")).text).toBe("Sales\nOutline 1\nUp a lot");
});

test("a retry is refused, with the reason, where it could act twice or override a denial", async () => {
  const it = world();
  const fail = () => Promise.reject(new Error("Broken"));
  const cases = {
    "it ended as completed": () => {},
    "it failed before any effect": fail,
    'the compensation of the effect "pay" has run': (task) => it.pay(task, { compensate() {} }).then(fail),
    "whether an effect happened is unknown": (task) => it.pay(task, { run: fail }),
    'the effect "pay" happened, and has no stored result': (task) => it.pay(task, { run: () => new WeakMap() }),
  };
  const agent = await staged(writing((reason, task) => cases[reason](task)));
  for (const reason of Object.keys(cases)) expect(await refusal(await agent.send(reason))).toContain(reason);

  const once = await staged(skill({ description: "Writes", effect: "write", run: fail }));
  expect(await refusal(await once.send("go"))).toContain("its skill cannot resume");

  const twice = await staged(paying((_, task) => it.pay(task).then(() => task.effect("tip", { args: {}, run() {} }))));
  const denied = await (await (await twice.send("go")).approve()).deny();
  expect(await refusal(denied)).toContain("a denial is final");
});

test("the gate judges a retry anew", async () => {
  const it = world();
  let allowed = true;
  const agent = await staged(
    writing((_, task) => it.pay(task).then(() => it.mail(task)), { authorize: () => allowed }),
  );
  const failed = await agent.send("refund");
  allowed = false;
  expect(await refusal(failed)).toContain("its owner would be refused");
});

test("a retry waits for its turn in the conversation, and takes the failed task's place in the history", async () => {
  const it = world();
  const chat = writing(async (text, task) => {
    if (text === "refund") await it.pay(task).then(() => it.mail(task));
    if (text === "ask") await task.ask("more", "Anything else?");
    const said = (await task.conversation.history()).filter(({ role }) => role === "ROLE_USER");
    return said.map(({ parts }) => parts[0].text).join();
  });
  const agent = await testAgent(agentOf({ chat }, { conversation: { whenBusy: "queue" } }));
  onTestFinished(() => agent.close());
  const send = (text) => agent.send(text, { contextId: "orders" });
  const [failed, asking] = [await send("refund"), await send("ask")];
  it.broken = false;
  const retry = await failed.retry();
  expect(retry.state).toBe("TASK_STATE_SUBMITTED");
  await asking.answer("no");
  await vi.waitFor(async () => expect((await retry.settled()).outcome).toBe("completed"));
  expect((await send("recap")).text).toBe("refund,ask,no");
});

test("a retry has all its tries again, and what was spent counts once", async () => {
  let tries = 0;
  const flaky = () => (++tries < 4 ? Promise.reject(new Error("Busy")) : "done");
  const summarize = writing(
    async (_, task) => {
      await task.spend({ tokens: 60 });
      const result = await task.step("model", flaky, { retry: { attempts: 2, backoff: 0 } });
      await task.spend({ tokens: 30 });
      await task.artifact("result", result);
      await task.spend({ tokens: 30 });
    },
    { effect: "read" },
  );
  const agent = await staged(summarize, { quotas: { task: { tokens: 100 } } });
  const retry = await (await agent.send("summarize")).retry();
  expect(retry).toMatchObject({ text: "done", statusText: expect.stringContaining("quotas.task.tokens") });
});

test("a delegation that succeeded is not sent again, and one that failed is", async () => {
  const asked = [];
  const answer = (peer) => () => {
    if (asked.push(peer) === 2) throw new Error("Down");
    return { ok: true };
  };
  const order = writing(
    async (_, task) => {
      for (const peer of ["bank", "fraud"]) await task.delegate(peer, { peer, input: {}, output: z.object({}) });
    },
    { peers: ["bank", "fraud"] },
  );
  const peers = { bank: { effect: "write", answer: answer("bank") }, fraud: answer("fraud") };
  const agent = await testAgent(agentOf({ order }), { peers });
  onTestFinished(() => agent.close());
  expect((await (await agent.send("order")).retry()).outcome).toBe("completed");
  expect(asked).toEqual(["bank", "fraud", "fraud"]);
});

test.each([
  ["its own error", (error) => new Error(`Could not load: ${error.message}`)],
  ["an error with a cause", (cause) => new Error("Could not load", { cause })],
])("a map's item that threw %s is tried again, though later items were stored", async (_, wrap) => {
  const loads = [];
  const load = (item) => (loads.push(item) === 2 ? Promise.reject(new Error("Down")) : Promise.resolve(item));
  const loadAll = writing(
    (_, task) =>
      task.map("items", [1, 2, 3, 4], (item) =>
        task.step("load", () => load(item)).catch((error) => Promise.reject(wrap(error))),
      ),
    { effect: "read" },
  );
  const retry = await (await (await staged(loadAll)).send("load")).retry();
  expect(retry.data).toEqual([1, 2, 3, 4]);
  expect(loads).toEqual([1, 2, 3, 4, 2]);
});
