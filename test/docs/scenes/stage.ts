import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createServer } from "node:net";
import { type Agent, type AgentDefinition, agent } from "legate";
import { type ServerConfig, serve } from "legate/server";

export const agentOf = (skills: AgentDefinition["skills"], name = "Example") =>
  agent({ name, description: "An example", version: "1.0.0", skills, defaultSkill: Object.keys(skills)[0] });

export const LOCAL = { listen: "127.0.0.1:0", log: { level: "error" } } satisfies ServerConfig;

/** Serves an agent on which every request is one caller's. */
export const served = (example: Agent, config: ServerConfig = {}) =>
  serve(example, { ...LOCAL, auth: { authenticate: () => ({ agent: "reader" }) }, ...config });

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Shows that the scene ran to its last line, and closes whatever its examples left open. */
export const end = () => process.stdout.write("The end\n", () => process.exit());
