import { once } from "node:events";
import { createServer } from "node:http";
import { asking, expectEqual, expectText, inOneTask, newCaller, times } from "./helpers.js";

/** The tokens that each caller with the agent `spender` may use. */
export const BUDGET = 1_000_000;

const needs = ["journals"];

/** Prepares `tasks` tasks at once that use up a caller's budget in `spends` calls each. One more token must fail. */
async function spendBudget(via, { tasks, spends }) {
  const token = await newCaller("spender");
  const spend = (count, tokens) => via.send(asking("spends", count, `${tokens}`), { token });
  return async () => {
    await Promise.all(times(tasks, () => expectText(spend(spends, BUDGET / tasks / spends), `${spends}`)));
    // The send itself is refused once the node knows that the budget is used up.
    const { state, code } = await spend(1, 1).catch((error) => error);
    if (code !== "RATE_LIMITED") expectEqual(state, "TASK_STATE_FAILED");
  };
}

export const cases = {
  steps: { work: "Steps of a task", size: 100, needs, prepare: inOneTask("steps") },
  effects: { work: "Effects of a task", size: 100, needs, prepare: inOneTask("effects") },
  map: { work: "Steps of a `task.map`, ten at a time", size: 700, needs, prepare: inOneTask("map") },
  "map-effects": { work: "Effects of a `task.map`, all at once", size: 300, needs, prepare: inOneTask("mapEffects") },
  limits: { work: "Steps at once behind a `limit` of five", size: 300, needs, prepare: inOneTask("limits") },
  retries: { work: "Steps that succeed on their second try", size: 40, needs, prepare: inOneTask("retries") },
  fetches: {
    work: "Requests by `task.fetch`",
    size: 40,
    needs,
    async prepare(via, count, afterwards) {
      const server = createServer((_request, response) => response.end("1")).listen(0, "127.0.0.1");
      await once(server, "listening");
      afterwards(() => server.close());
      const url = `http://127.0.0.1:${server.address().port}`;
      return () => expectText(via.send(asking("fetches", count, url)), `${count}`);
    },
  },
  compensations: {
    work: "Effects that are compensated",
    size: 50,
    needs: ["api"],
    prepare: (via, count) => async () => {
      const { effects } = (await via.send(asking("compensates", count))).task.metadata.legate;
      expectEqual(effects.filter(({ compensation }) => compensation === "done").length, count);
    },
  },
  delegations: { work: "Delegations of a task", size: 12, needs: ["delegates"], prepare: inOneTask("delegations") },
  spends: {
    work: "Spends of a task, from a caller's budget",
    size: 100,
    needs: ["budgets"],
    prepare: (via, spends) => spendBudget(via, { tasks: 1, spends }),
  },
  spenders: {
    work: "Tasks at once that spend from one budget",
    size: 100,
    needs: ["budgets"],
    prepare: (via, tasks) => spendBudget(via, { tasks, spends: 1 }),
  },
};
