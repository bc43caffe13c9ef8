import { skill } from "legate";
import { expect, vi } from "vitest";
import { agentOf } from "../../support/server.js";

/** An agent that pays, asks a question and ends. Each payment and refund is added to `done`. */
export function shop(done, { call = "pay", version = "1.0.0" } = {}) {
  const pay = { args: {}, run: () => void done.push("paid"), compensate: () => void done.push("refunded") };
  const order = skill({
    description: "Orders",
    effect: "write",
    resumable: true,
    async run(_, task) {
      if (call) await task.effect(call, pay);
      await task.ask("address", "Where to?");
      return `sent by ${version}`;
    },
  });
  return agentOf({ order }, { version });
}

/** The operators' API of a hosted agent. */
export async function operate(server, claims = {}) {
  const { call } = await server.as({ agent: "operator", scopes: ["legate.admin"], ...claims });
  const get = (path) => call("GET", `/_legate/${path}`);
  const summary = async (id) => (await get(`tasks/${id}`)).task;
  return {
    get,
    summary,
    ids: async (query) => (await get(`tasks?${query}`)).tasks.map(({ id }) => id),
    post: async (id, action, body = {}) => (await call("POST", `/_legate/tasks/${id}/${action}`, body)).task,
    untilPaused: (id) =>
      vi.waitFor(
        async () => {
          const { paused } = await summary(id);
          expect(paused).toBeDefined();
          return paused;
        },
        { timeout: 15_000, interval: 20 },
      ),
  };
}

/** Two tasks have paid and wait. Then the payment is removed from the code, and one of them is answered. */
export async function withPausedTask(start, claims = {}) {
  const done = [];
  const server = await start(shop(done));
  const [caller, operator] = [await server.as(claims), await operate(server, claims)];
  const [{ id }, waiting] = [await caller.send(), await caller.send()];
  await server.restart(shop(done, { call: null, version: "1.1.0" }));
  await caller.start({ taskId: id, text: "Home" });
  return { server, caller, operator, done, id, waiting, paused: await operator.untilPaused(id) };
}
