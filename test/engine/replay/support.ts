import { testAgent } from "legate/testing";
import { onTestFinished } from "vitest";
import { agentOf } from "../../support/server.js";
import { newStore } from "../../support/stores.js";

/** One skill under `legate/testing`, replayed only after a wait. `deploy` restarts the server with other code. */
export async function deployed(only, { kind, config = {}, ...options }) {
  const settings = { replay: false, stall: 100, ...options, config: { ...(await newStore(kind)), ...config } };
  const agent = await testAgent(agentOf({ only }), settings);
  onTestFinished(() => agent.close());
  const deploy = (next, version = "1.0.1") => agent.restart(agentOf({ only: next }, { version }));
  return Object.assign(agent, { deploy });
}

/** The outside world: a list of what was done to it. `act` makes the options of an effect that adds to the list. */
export function world() {
  const done = [];
  const act = (what, more = {}) => ({ args: what, run: (args) => void done.push(args), ...more });
  const undoable = (what, more = {}) => act(what, { compensate: (args) => void done.push(`undo ${args}`), ...more });
  return { done, act, undoable };
}

export const askLast = (task) => task.ask("then", "And now?");
