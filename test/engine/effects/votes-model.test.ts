import fc from "fast-check";
import { EffectRefused } from "legate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { paying, staged } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";

const onEffect = (condition) => `action == "legate.effect" && ${condition}`;
const rules = [
  { name: "free", when: onEffect("args.cents == 0"), verdict: "allow" },
  { name: "large", when: onEffect("args.cents > 100"), verdict: "review", approvers: 2 },
  { name: "too large", when: onEffect("args.cents > 900"), verdict: "deny" },
];
const ASKED = { pay: 150, ship: 5 };

const opened = (model, at) => ({ ...model, at, cents: ASKED[at], voters: [] });

/** What a task should be. `at` is the effect that waits, or how the task ended. `done` is what the outside world saw. */
function next(model, { action, by, cents }) {
  const { at, voters, done, bankIsDown, mailIsDown } = model;
  if (action === "retry" && at === "pay failed") return opened({ ...model, bankIsDown: false }, "pay");
  if (action === "retry" && at === "mail failed") return { ...model, at: "completed", mailIsDown: false };
  if (action === "retry" && at === "expired") return opened(model, "ship");
  if (!(at in ASKED)) return model;
  // The handler catches a denial of the payment, and not one of the shipment.
  if (action === "deny" || action === "expire")
    return at === "pay" ? opened(model, "ship") : { ...model, at: action === "deny" ? "denied" : "expired" };
  if (action !== "approve") return model;

  const isRefused = cents === undefined ? model.cents !== ASKED[at] : at === "ship" || cents < 1 || cents > 900;
  if (isRefused) return model;
  const amount = cents ?? model.cents;
  const agreed = [...new Set([...(amount === model.cents ? voters : []), by])];
  if (agreed.length < (amount > 100 ? 2 : 1)) return { ...model, cents: amount, voters: agreed };
  if (at === "pay" && bankIsDown) return { ...model, at: "pay failed" };
  const ran = { ...model, done: [...done, `${at} ${amount}`] };
  return at === "pay" ? opened(ran, "ship") : { ...ran, at: mailIsDown ? "mail failed" : "completed" };
}

const expected = ({ at, cents, voters, done }) => (at in ASKED ? { at, cents, voters, done } : { at, done });

const vote = fc.record({
  action: fc.constant("approve"),
  by: fc.constantFrom("bob", "cy", "di"),
  cents: fc.constantFrom(undefined, undefined, undefined, 150, 200, 200, 80, 999, -1),
});
const other = fc.record({ action: fc.constantFrom("retry", "retry", "retry", "restart", "deny", "expire") });
// A rival is sent at the same moment, and the store may take the two in either order.
const rival = fc.option(fc.oneof(vote, fc.constant({ action: "deny" })), { nil: undefined, freq: 2 });
const step = fc.oneof({ weight: 2, arbitrary: fc.tuple(vote, rival) }, { weight: 1, arbitrary: fc.tuple(other) });

describe.each(STORES)("any mix of votes, edits, denials and retries on %s", (kind) => {
  test("runs an effect only with arguments that enough people approved, and never twice", async () => {
    let world;
    const buy = paying(async (_, task) => {
      const act = (name, { cents }) => void world.done.push(`${name} ${cents}`);
      await task.effect("hold", { args: { cents: 0 }, run: (args) => act("hold", args) });
      try {
        await task.effect("pay", {
          args: { cents: ASKED.pay },
          editable: z.object({ cents: z.int().positive() }),
          onDenied: "throw",
          run(args) {
            if (world.bankIsDown) throw new EffectRefused("The bank is down");
            act("pay", args);
          },
        });
      } catch (error) {
        if (error.code !== "DENIED") throw error;
      }
      await task.effect("ship", { args: { cents: ASKED.ship }, run: (args) => act("ship", args) });
      await task.step("mail", () => {
        if (world.mailIsDown) throw new Error("The mail is down");
      });
    });
    const agent = await staged(buy, { kind, policy: { rules } });
    const reached = new Set();

    function seen({ approval, outcome, statusText }) {
      const { done } = world;
      if (approval)
        return {
          at: approval.effect,
          cents: approval.args.cents,
          voters: approval.votes.map(({ agent }) => agent),
          done,
        };
      if (outcome === "completed") return { at: outcome, done };
      return {
        at: statusText.match(/denied|expired/)?.[0] ?? (/bank/.test(statusText) ? "pay failed" : "mail failed"),
        done,
      };
    }
    const expectRefusal = (error) =>
      expect(error.code ?? error.message).toMatch(
        /^(CONFLICT|NOT_FOUND|INVALID_PARAMS|PERMISSION_DENIED)$|not waiting/,
      );

    const faults = fc.record({ bankIsDown: fc.boolean(), mailIsDown: fc.boolean() });
    const property = fc.asyncProperty(faults, fc.array(step, { minLength: 10, maxLength: 14 }), async (down, steps) => {
      world = { ...down, done: [] };
      let task = await agent.send();
      let model = opened({ ...down, done: ["hold 0"] }, "pay");
      async function perform({ action, by, cents }) {
        if (action === "restart") return agent.restart();
        if (action === "expire") return agent.advance("24h");
        if (action === "deny") return task.deny();
        if (action === "approve") return task.approve({ by: { agent: by }, args: cents && { cents } });
        if (model.at === "pay failed") world.bankIsDown = false;
        if (model.at === "mail failed") world.mailIsDown = false;
        task = await task.retry();
      }
      for (const [first, second] of steps) {
        await Promise.all([first, second].map((each) => each && perform(each).catch(expectRefusal)));
        await task.settled();
        // Both name the request that was open before, so the later one does nothing if the earlier one closed it.
        const inOrder = (earlier, later) => {
          const after = next(model, earlier);
          return later && after.at === model.at ? next(after, later) : after;
        };
        const possible = second ? [inOrder(first, second), inOrder(second, first)] : [inOrder(first, undefined)];
        expect(possible.map(expected)).toContainEqual(seen(task));
        model = possible.find((one) => JSON.stringify(expected(one)) === JSON.stringify(seen(task)));
        for (const fact of [model.at, ...model.done]) reached.add(fact);
      }
      await task.cancel().catch(() => {});
    });
    const approve = (by, cents?) => [{ action: "approve", by, cents }];
    const [retry, deny] = [[{ action: "retry" }], [{ action: "deny" }]];
    const twice = [
      approve("bob", 200),
      approve("cy", 200),
      retry,
      approve("cy"),
      approve("di", 200),
      approve("bob", 200),
    ];
    const examples = [
      [{ bankIsDown: false, mailIsDown: false }, [approve("bob"), approve("cy", 80), [{ action: "expire" }], retry]],
      [{ bankIsDown: true, mailIsDown: true }, [...twice, approve("bob"), retry, retry]],
      [{ bankIsDown: false, mailIsDown: true }, [approve("bob"), deny, approve("bob"), retry]],
    ];
    await fc.assert(property, { seed: 20, numRuns: 14, endOnFailure: true, examples });
    const ends = ["completed", "denied", "expired", "pay failed", "mail failed", "pay 80", "pay 150", "pay 200"];
    expect([...reached]).toEqual(expect.arrayContaining(ends));
  }, 90_000);
});
