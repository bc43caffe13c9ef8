import fc from "fast-check";
import { EffectRefused } from "legate";
import { crashTest } from "legate/testing";
import { describe, expect, test, vi } from "vitest";
import { paying, staged, writing } from "../../support/effects.js";
import { textOf } from "../../support/rest.js";
import { agentOf, host, latch } from "../../support/server.js";
import { reading, resultOf, stateOf } from "../../support/skills.js";
import { STORES } from "../../support/stores.js";

const INBOX = { inbox: true };
const codeOf = ({ code }) => code;

/** A model's loop: it pays the last amount that the user named, and stops once a payment has been made. */
const refunding = ({ think = (_id) => {}, pay }) =>
  paying(async (_, task) => {
    for (let turn = 0; ; turn++) {
      await task.inbox(`inbox ${turn}`);
      const amount = await task.step(`model ${turn}`, async () => {
        await think(task.id);
        return Number(textOf(task.messages.at(-1)).match(/\d+/));
      });
      const run = (args) => pay(args.amount, task.id);
      const refused = await task.effect(`pay ${turn}`, { args: { amount }, once: task.id, run }).then(() => {}, codeOf);
      if (refused !== "SUPERSEDED") return refused ?? amount;
    }
  }, INBOX);

describe.each(STORES)("an inbox on %s", (kind) => {
  test('"Actually, make it 50" ends with 50 paid, once, unless the payment had begun', async () => {
    let scene;
    const refund = refunding({
      think: () => scene.thinking.open() ?? scene.thought,
      pay: (amount) => scene.paying.open() ?? scene.finished.then(() => void scene.paid.push(amount)),
    });
    const first = await host({ refund }, { kind });
    const { store, secret } = first.config;
    const second = kind === "sqlite" ? first : await host({ refund }, { store, secret, issuer: first.issuer });
    const [caller, elsewhere] = [await first.as(), await second.as()];
    const approver = await first.as({ agent: "ops", scopes: ["legate.approve"] });
    const approvalOf = async (id) => (await caller.until(id, "AUTH_REQUIRED")).metadata.legate.approval.id;
    const approve = (id) => approver.call("POST", `/_legate/approvals/${id}/approve`).catch(({ status }) => status);
    const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

    const moments = ["thinking", "approval", "with the decision", "paying"];
    const timing = fc.record({
      moment: fc.constantFrom(...moments, "with the decision"),
      lead: fc.integer({ min: -8, max: 8 }),
    });
    const property = fc.asyncProperty(timing, async ({ moment, lead }) => {
      scene = { thinking: latch(), thought: latch(), paying: latch(), finished: latch(), paid: [] };
      const { id } = await caller.start("Refund 100");
      const correct = () => elsewhere.start({ taskId: id, text: "Actually, make it 50" });
      let accepted = moment === "thinking" ? await scene.thinking.then(correct) : undefined;
      scene.thought.open();
      const stale = accepted ? undefined : await approvalOf(id);
      if (moment === "approval") {
        accepted = await correct();
        expect(await approve(stale)).toBe(404);
      } else if (moment === "paying") accepted = await approve(stale).then(() => scene.paying.then(correct));
      else if (stale)
        [accepted] = await Promise.all([after(lead).then(correct), after(-lead).then(() => approve(stale))]);

      // The log has the message and the payment's intent in the order of their commits.
      const viewer = await first.as({ agent: "ops", scopes: ["legate.view"] });
      const { timeline } = await viewer.call("GET", `/_legate/tasks/${id}`);
      const position = (wanted) => timeline.findLastIndex(wanted);
      const intent = position(({ kind, status }) => kind === "effect" && status === "started");
      const hadBegun = intent >= 0 && intent < position(({ kind }) => kind === "message");
      if (moment !== "with the decision") expect(hadBegun).toBe(moment === "paying");
      if (!hadBegun) await approvalOf(id).then(approve);
      scene.finished.open();
      const done = await caller.until(id, "COMPLETED");
      expect(scene.paid).toEqual([hadBegun ? 100 : 50]);
      expect(done.metadata.legate.unread).toEqual(
        hadBegun ? [accepted.history.findLast(({ role }) => role === "ROLE_USER").messageId] : undefined,
      );
    });
    await fc.assert(property, {
      seed: 19,
      numRuns: 14,
      examples: moments.map((moment) => [{ moment, lead: 0 }]),
      endOnFailure: true,
    });
  }, 90_000);
});

test("an approval that was given does not let a superseded effect begin", async () => {
  const [approved, corrected, pay] = [latch(), latch(), vi.fn()];
  let admissions = 0;
  // The gate is asked again when the approval wakes the task, which holds the run between the two.
  const authorize = async () => ++admissions !== 2 || (approved.open() ?? corrected.then(() => true));
  const server = await host({ refund: { ...refunding({ pay }), authorize } });
  const [caller, approver] = [await server.as(), await server.as({ agent: "ops", scopes: ["legate.approve"] })];
  const { id, metadata } = await caller.send("Refund 100");
  await approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/approve`);
  await approved;
  await caller.start({ taskId: id, text: "Make it 50" }).then(corrected.open);
  await caller.until(id, "AUTH_REQUIRED");
  expect((await approver.call("GET", "/_legate/approvals")).approvals).toMatchObject([{ args: { amount: 50 } }]);
  expect(pay).not.toHaveBeenCalled();
});

test("a message whose commit is in flight when an effect is called still comes first", async () => {
  const [working, committing, called, run] = [latch(), latch(), latch(), vi.fn()];
  const pay = writing(async (_, task) => {
    await (working.open() ?? committing);
    const paid = task.effect("pay", { args: {}, run }).catch(codeOf);
    setTimeout(called.open, 50);
    return paid;
  }, INBOX);
  const intercept = (database) => {
    const commit = database.commit.bind(database);
    const isCorrection = (batch) => JSON.stringify(batch).includes("Make it 50");
    database.commit = (batch) =>
      isCorrection(batch) ? (committing.open() ?? called.then(() => commit(batch))) : commit(batch);
    return database;
  };
  const caller = await (await host({ pay }, { seams: { intercept } })).as();
  const { id } = await caller.start();
  await working;
  expect(resultOf(await caller.send({ taskId: id, text: "Make it 50" })).text).toBe("SUPERSEDED");
  expect(run).not.toHaveBeenCalled();
});

test("an effect stays superseded when another branch has read the message", async () => {
  const run = vi.fn();
  const both = paying(async (_, task) => {
    const paid = task.effect("pay", { args: {}, run }).catch(codeOf);
    await task.sleep("nap", 0);
    return Promise.all([paid, task.inbox("look").then(({ length }) => length)]);
  }, INBOX);
  const [waiting, go] = [latch(), latch()];
  const server = await host({
    both: { ...both, run: (text, task) => waiting.open() ?? go.then(() => both.run(text, task)) },
  });
  const caller = await server.as();
  const { id } = await caller.start();
  await waiting;
  await caller.start({ taskId: id }).then(go.open);
  expect(resultOf(await caller.until(id, "COMPLETED")).data).toEqual(["SUPERSEDED", 1]);
  expect(run).not.toHaveBeenCalled();
});

test("an effect that was refused is not tried again after a message", async () => {
  const run = vi.fn(() => Promise.reject(new EffectRefused("Busy", { retryAfter: 60_000 })));
  const pay = writing((_, task) => task.effect("pay", { args: {}, run, retry: { attempts: 3 } }).catch(codeOf), INBOX);
  const agent = await staged(pay);
  const task = await (await agent.send("Pay")).send("Stop");
  await agent.advance("10m");
  expect([task.text, run.mock.calls.length]).toEqual(["SUPERSEDED", 1]);
});

test("a crash at any commit loses no message, and pays once", async () => {
  let paid;
  const refund = refunding({ pay: (amount) => void paid.push(amount) });
  await crashTest(agentOf({ refund }), async (staged) => {
    paid = [];
    const task = await staged.send("Refund 100");
    await task.send("Make it 50");
    expect(task.approval.args).toEqual({ amount: 50 });
    await task.approve();
    if (task.outcome === "unknown") expect(paid.length).toBeLessThan(2);
    else expect([task.outcome, paid]).toEqual(["completed", [50]]);
  });
}, 60_000);

test("an open question takes a message first, and every replay gets the same inbox", async () => {
  const seen = new Set();
  const chat = writing(async (_, task) => {
    await task.sleep("nap", 1000);
    const early = (await task.inbox("early")).map(textOf);
    seen.add(early.join());
    const answer = await task.ask("colour", "Which colour?");
    return [early, answer, await task.inbox("late"), task.messages.map(textOf)];
  }, INBOX);
  const agent = await staged(chat, { replay: true });
  const task = await agent.send("Paint");
  await task.send("one").then(() => task.send("two"));
  await agent.advance(1000);
  await task.send("teal");
  expect(task.data).toEqual([["one", "two"], "teal", [], ["Paint", "one", "two", "teal"]]);
  expect([...seen]).toEqual(["one,two"]);
});

test("a message that comes too late is reported as unread, follows the answer in the history, or is refused", async () => {
  const [working, finish] = [latch(), latch()];
  const slow = reading(() => working.open() ?? finish.then(() => "done"), INBOX);
  const recall = reading(async (_, task) => (await task.conversation.history()).map(textOf));
  const caller = await (await host({ slow, recall })).as();
  const { id } = await caller.start({ skill: "slow", contextId: "c", text: "go" });
  await working;
  await caller.start({ taskId: id, messageId: "late", text: "wait" }).then(finish.open);
  const done = await caller.until(id, "COMPLETED");
  expect([done.metadata.legate.unread, textOf(done.status.message)]).toEqual([
    ["late"],
    expect.stringContaining("again"),
  ]);
  await expect(caller.send({ taskId: id })).rejects.toThrow("takes no further messages");
  expect(resultOf(await caller.send({ skill: "recall", contextId: "c" })).data).toEqual(["go", "done", "wait"]);
});

test("an inbox needs a skill that declares one and can be replayed", async () => {
  const server = await host({ only: reading((_, task) => task.inbox("look")) });
  expect(stateOf(await (await server.as()).send())).toBe("FAILED");
  expect(server.logs.join()).toContain("needs inbox: true");
  expect(() => agentOf({ only: writing(() => {}, { ...INBOX, resumable: false }) })).toThrow("can have an inbox only");
});
