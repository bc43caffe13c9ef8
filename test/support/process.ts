import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { createIssuer } from "./issuer.js";
import { scratchFolder } from "./loopback.js";
import { restCaller } from "./rest.js";
import { newStore } from "./stores.js";

/** The built command. */
export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/**
 * Runs the built `legate serve` on an agent file, in a process of its own, for the length of one test. `kind` picks
 * the store unless `store` and `secret` are given, `env`, `nodeArgs` and `args` go to the process, and every other option
 * is a configuration key. Rejects with the process's standard error if it ends before it serves.
 */
export async function spawnServer(
  agentFile: string | URL,
  { kind = "sqlite", issuer = undefined, env = {}, nodeArgs = [], args = [], ...keys } = {},
) {
  const login = issuer ?? (await createIssuer());
  const folder = scratchFolder();
  const config = {
    listen: "127.0.0.1:0",
    ...(keys.store ? {} : await newStore(kind)),
    ...keys,
    auth: { issuers: [login.config], ...keys.auth },
  };
  writeFileSync(join(folder, "legate.yaml"), JSON.stringify(config));
  const path = typeof agentFile === "string" ? agentFile : fileURLToPath(agentFile);
  let current: ReturnType<typeof launch>;
  let addresses: { url: string; grpcAddress?: string };

  const server = {
    config,
    issuer: login,
    /** The process's working directory. */
    folder,
    get url() {
      return addresses.url;
    },
    get grpcAddress() {
      return addresses.grpcAddress;
    },
    get child() {
      return current.child;
    },
    /** Gives `{ code, signal, stderr }` when the current process ends. */
    get ended() {
      return current.ended;
    },
    /** A REST caller with a token for these claims. It follows restarts. */
    as: async (claims = {}) => restCaller(() => addresses.url, await login.token(claims)),
    /** Signals the process and waits for it to end. */
    kill(signal: NodeJS.Signals = "SIGKILL") {
      current.child.kill(signal);
      return current.ended;
    },
    /** Starts a new process on the same store, once the last one has ended. It gets a new port. */
    async start() {
      current = launch([...nodeArgs, MAIN, "serve", path, "--config", "legate.yaml", ...args], folder, env);
      addresses = await current.serving;
    },
    async restart(signal?: NodeJS.Signals) {
      await server.kill(signal);
      await server.start();
    },
  };
  onTestFinished(async () => void (await server.kill()));
  await server.start();
  return server;
}

function launch(args, cwd, env) {
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, ...env } });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
  });
  const ended = once(child, "close").then(([code, signal]) => ({ code, signal, stderr }));
  const serving = new Promise<{ url: string; grpcAddress?: string }>((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const [, url, grpcAddress] = /^Serving .* on (http\S+?)(?:, gRPC on (\S+))?$/.exec(line) ?? [];
      if (url) resolve({ url, grpcAddress });
    });
    ended.then(({ code, signal }) => reject(new Error(`The server ended with ${signal ?? code}: ${stderr}`)));
  });
  return { child, ended, serving };
}
