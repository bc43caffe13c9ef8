import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Agent } from "../../agent/index.js";
import { withPrevious } from "../../agent/versions.js";
import { decodeText } from "../../config/text.js";
import { UsageError } from "../errors.js";
import { OWN_FOLDER } from "../manifest.js";
import { ownEntryPoints, shareLegateWith } from "./same-legate.js";

const DEFAULT_FILES = ["agent.ts", "agent.mts", "agent.js", "agent.mjs"];

export const hasAgentFile = (): boolean => DEFAULT_FILES.some((name) => existsSync(name));

/** Loads the default export of the named file, or of the agent file in this folder. */
export async function loadAgent(named: string | undefined): Promise<Agent> {
  const file = named ?? DEFAULT_FILES.find((name) => existsSync(name));
  if (file === undefined) throw new UsageError("There is no agent.ts here. Name the file: legate serve FILE");
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new UsageError(`There is no file ${file}`);

  const exported = await importFile(resolve(file)).catch((cause: unknown) => {
    throw new UsageError(`Cannot load ${file}: ${describeLoadError(cause, file)}`, { cause });
  });
  const agent = exported.default as Agent | undefined;
  if (typeof agent?.major !== "number") throw new UsageError(`${file} must have: export default agent({ ... })`);
  return agent;
}

/** Loads the agents in these files, or the one in this folder, with the earlier versions that `--previous` names. */
export async function loadAgents(files: readonly string[], previousFiles: readonly string[] = []): Promise<Agent[]> {
  const agents = await loadEach(files.length > 0 ? files : [undefined]);
  return withPrevious(agents, await loadEach(previousFiles));
}

/** `loadAgents`, for one agent. */
export async function loadVersions(named: string | undefined, previousFiles?: readonly string[]): Promise<Agent> {
  return (await loadAgents(named === undefined ? [] : [named], previousFiles))[0] as Agent;
}

async function loadEach(files: readonly (string | undefined)[]): Promise<Agent[]> {
  const agents: Agent[] = [];
  for (const file of files) agents.push(await loadAgent(file));
  return agents;
}

const isTypeScript = (path: string) => /\.[cm]?ts$/.test(path);

async function importFile(path: string): Promise<{ default?: unknown }> {
  // Reject a file in the wrong encoding, which Node would run with replacement characters.
  decodeText(readFileSync(path));
  shareLegateWith(path);
  if (!isTypeScript(path)) return import(pathToFileURL(path).href);
  const { createJiti } = await import("jiti");
  return createJiti(import.meta.url, { alias: ownEntryPoints() }).import(path);
}

const OWN_DIST = join(OWN_FOLDER, "dist");

/** Formats the error with the first line of its stack that is in the user's code. */
function describeLoadError(error: unknown, file: string): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof SyntaxError && !isTypeScript(file)) {
    // Node reports the location of a syntax error only if it is uncaught, so check the file in a child process.
    const { status, stderr } = spawnSync(process.execPath, ["--check", resolve(file)], { encoding: "utf8" });
    if (status) return `${error.message}\nat ${stderr.split("\n", 1)}`;
  }
  const isUserFrame = (line: string) =>
    /^ +at .*:\d+/.test(line) && !/node:|node_modules/.test(line) && !line.includes(OWN_DIST);
  const frame = error.stack?.split("\n").find(isUserFrame);
  return [error.message.split("\nRequire stack:", 1)[0]?.trim(), frame?.trim()].filter(Boolean).join("\n");
}
