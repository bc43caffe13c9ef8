import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const AGENT = new URL("agent.js", import.meta.url);
export const SLOW = { timeout: 120_000 };

export const touch = (server, name) => writeFileSync(join(server.folder, name), "");

/** The lines that the agent has noted. */
export function notes(server) {
  const path = join(server.folder, "notes.log");
  return existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
}

export const countIn = async (caller, state) => (await caller.list(`?status=TASK_STATE_${state}&pageSize=1`)).totalSize;
