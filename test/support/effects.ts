import { skill } from "legate";
import { testAgent } from "legate/testing";
import { onTestFinished } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { openDeployment } from "../../src/deployment/deployment.js";
import { agentOf } from "./server.js";
import { newStore } from "./stores.js";

/** A resumable skill whose effects need no approval. */
export const writing = (run, more = {}) =>
  skill({ description: "Write", effect: "write", resumable: true, run, ...more });

/** A resumable skill whose effects each wait for approval. */
export const paying = (run, more = {}) => writing(run, { effect: "external_write", ...more });

/** One skill under `legate/testing`, for the length of a test. Replay is the engine's own unless it is asked for. */
export async function staged(only, { kind = undefined, replay = false, ...config } = {}) {
  const agent = await testAgent(agentOf({ only }), {
    replay,
    config: { ...(kind && (await newStore(kind))), ...config },
  });
  onTestFinished(() => agent.close());
  return agent;
}

/** The rows that a query gives, from beside the running server. */
export async function rowsOf({ config }, query) {
  const deployment = await openDeployment(parseConfig(config), { serving: false });
  return deployment.database.read(query).finally(deployment.close);
}

export const forever = () => new Promise<never>(() => {});
