import { describe, expect, test } from "vitest";
import { z } from "zod";
import { writing } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";
import { askLast, deployed, world } from "./support.js";

const HOUR = 3_600_000;

describe.each(STORES)("a branch that lost a task.race, on %s", (kind) => {
  /** Each waits for something, and comes with what ends that wait. */
  const WAITS = {
    "a question": [(task) => task.ask("sure", "Sure?"), (_, task) => task.answer("yes")],
    "a sleep": [(task) => task.sleep("soon", 1000), (agent) => agent.advance("1s")],
    "a credential": [(task) => task.credential("crm", { resource: "crm" }), (_, task) => task.supply("a-long-token")],
    "another race": [
      (task) => task.race("inner", { asked: () => task.ask("sure", "Sure?"), late: () => task.sleep("soon", 1000) }),
      (agent) => agent.advance("1s"),
    ],
  };

  test.each(Object.keys(WAITS))("is replayed past %s to its effect, which a cancel compensates", async (name) => {
    const [wait, end] = WAITS[name];
    const { done, undoable } = world();
    const racing = writing(async (_, task) => {
      const book = async () => {
        await wait(task);
        await task.effect("hold", undoable("hold"));
        await task.ask("confirm", "Confirm?");
      };
      await task.race("booking", { book, late: () => task.sleep("patience", HOUR) });
      await askLast(task);
    });
    const agent = await deployed(racing, { kind });
    const task = await agent.send();
    await end(agent, task);
    await agent.advance("1h");
    await task.cancel();
    expect([task.paused, task.outcome, done]).toEqual([undefined, "canceled", ["hold", "undo hold"]]);
  });

  test("gets as far on a replay as it did at first", async () => {
    const { done, act } = world();
    const reminding = writing(async (_, task) => {
      let sent = 0;
      const remind = async () => {
        for (; ; sent++) {
          await task.sleep(`pause ${sent}`, HOUR);
          await task.effect(`remind ${sent}`, act(sent));
        }
      };
      await task.race("reply", { remind, answered: () => task.ask("sure", "Sure?") });
      await askLast(task);
      return { sent };
    });
    const agent = await deployed(reminding, { kind });
    const task = await agent.send();
    await agent.advance("2h");
    await task.answer("yes");
    await agent.advance("2h");
    expect([(await task.answer("bye")).data, done]).toEqual([{ sent: 2 }, [0, 1]]);
  });

  test("does not get a result that came after it lost, however slow the winner is on a replay", async () => {
    const [seen, delays, urls] = [[], [0, 100], []];
    const racing = writing(async (_, task) => {
      const [hook, delay] = [task.callback("paid"), delays.shift()];
      urls.push(hook.url);
      const quick = () => new Promise((resolve) => (delay ? setTimeout(resolve, delay) : resolve(0)));
      await task.race("payment", { paid: async () => seen.push(await hook.wait()), quick });
      return askLast(task);
    });
    const agent = await deployed(racing, { kind });
    const task = await agent.send();
    await agent.post(urls[0], "late");
    expect([(await task.answer("bye")).text, seen]).toEqual(["bye", []]);
  });

  test.each([false, true])("leaves its callback to the next race, with the run kept %s", async (kept) => {
    const urls = [];
    const reminding = writing(async (_, task) => {
      const hook = task.callback("paid");
      urls.push(hook.url);
      for (let round = 0; ; round++) {
        const branches = { paid: () => hook.wait(), quiet: () => task.sleep(`pause ${round}`, HOUR) };
        const { winner, value } = await task.race(`round ${round}`, branches);
        if (winner === "paid") return [round, value, await askLast(task)];
      }
    });
    const agent = await deployed(reminding, { kind, keepsRun: () => kept });
    const task = await agent.send();
    await agent.advance("2h");
    await agent.post(urls[0], "receipt");
    expect((await task.answer("bye")).data).toEqual([2, "receipt", "bye"]);
  });
});

describe.each(STORES)("a delegation that lost a race, on %s", (kind) => {
  const quote = (task) => task.delegate("quote", { peer: "shop", input: "One", output: z.string() });
  const patience = (task) => task.sleep("patience", HOUR);
  const RACES = {
    "task.race": (task) => task.race("offer", { quoted: () => quote(task), late: () => patience(task) }),
    "Promise.race": (task) => Promise.race([quote(task), patience(task)]),
  };

  async function afterRace(handler, options) {
    const heard = [];
    const shop = (_, { ask, answers }) => (answers.length > 0 ? `${heard.push(...answers)} sold` : ask("Buy it?"));
    const racing = writing((_, task) => handler(task), { peers: ["shop"] });
    const agent = await deployed(racing, { kind, peers: { shop }, ...options });
    const task = await agent.send();
    expect(task.statusText).toBe("Buy it?");
    await agent.advance("1h");
    return { task, heard };
  }

  test.each([
    ["task.race", true],
    ["Promise.race", false],
  ])("no longer asks its peer's question: %s, with the run kept %s", async (name, kept) => {
    const handler = (task) => RACES[name](task).then(() => askLast(task));
    const { task, heard } = await afterRace(handler, { keepsRun: () => kept });
    expect(task.statusText).toBe("And now?");
    expect([(await task.answer("bye")).text, heard]).toEqual(["bye", []]);
  });

  test("asks it again when the handler comes back to it", async () => {
    const { task, heard } = await afterRace(async (task) => {
      const quoted = quote(task);
      await Promise.race([quoted, patience(task)]);
      await askLast(task);
      return (await quoted).text;
    });
    expect([task.statusText, (await task.answer("wait")).statusText]).toEqual(["And now?", "Buy it?"]);
    expect([(await task.answer("yes")).text, heard]).toEqual(["1 sold", ["yes"]]);
  });
});
