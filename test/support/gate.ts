import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { skill } from "legate";
import { expect, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { parseConfig } from "../../src/config/index.js";
import { openDeployment } from "../../src/deployment/deployment.js";
import { openVault } from "../../src/keys/vault.js";
import { call } from "./bindings.js";
import { legate } from "./command.js";
import { scratchFolder } from "./loopback.js";
import { message } from "./rest.js";
import { host } from "./server.js";

export const BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"];

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** A server on every binding with a few skills, which note in `ran` what reached a handler. */
export async function gated({ skills = {}, ...options } = {}) {
  const ran = [];
  const echo = skill({ description: "Echo", effect: "read", run: (text) => ran.push(text) && text });
  const ask = skill({ description: "Ask", effect: "read", run: (_, task) => task.ask("why", "Why?").then(() => "ok") });
  const refund = skill({
    description: "Refund",
    effect: "external_write",
    resumable: true,
    input: z.object({ cents: z.number(), fee: z.number().default(0) }),
    run: ({ cents, fee }, task) => task.effect("pay", { args: { cents: cents + fee }, run: (args) => ran.push(args) }),
  });
  const server = await host({ echo, ask, refund, ...skills }, { grpc: "127.0.0.1:0", ...options });
  const on = (binding, headers, name, request) =>
    call(server, binding, name, request, { "a2a-version": "1.0", ...headers });
  return Object.assign(server, {
    ran,
    on,
    send: (binding, headers, content = {}) =>
      on(binding, headers, "SendMessage", { message: message({ skill: "echo", ...content }) }),
  });
}

/** The next node to see a server's store: one beside it where the store can be shared, or else itself restarted. */
export async function nextNode(server, kind) {
  if (kind === "sqlite") return server.restart().then(() => server);
  const { auth, ...keys } = server.config;
  return gated({ ...keys, auth, issuer: server.issuer });
}

/** Opens a server's store beside it, as a command does. */
export async function vaultOf(server) {
  const config = parseConfig(server.config);
  const deployment = await openDeployment(config, { serving: false });
  onTestFinished(() => deployment.close());
  return openVault(deployment, config.environment);
}

/** Runs the built `legate` command on a server's store. `lines` is its output as JSON Lines. */
export function commandsOn(server) {
  const folder = scratchFolder();
  const { store, secret, environment } = server.config;
  writeFileSync(join(folder, "legate.yaml"), JSON.stringify({ store, secret, environment }));
  const run = async (...args) => {
    const result = await legate(folder, ...args).ended;
    const lines = result.stdout.split("\n").filter((line) => line.startsWith("{"));
    return { ...result, lines: lines.map((line) => JSON.parse(line)) };
  };
  return Object.assign(run, { folder });
}

export const eventually = (check) => vi.waitFor(check, { timeout: 10_000, interval: 30 });

export const expectDone = (answer) =>
  expect(answer.results[0]?.task.status.state, answer.error?.message).toBe("TASK_STATE_COMPLETED");

/** Checks a refusal's kind and, over HTTP, its status. */
export function expectRefused(answer, status, text = /./) {
  const reason = { 400: "INVALID_PARAMS", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 429: "RATE_LIMITED" }[
    status
  ];
  expect(answer.error).toMatchObject({ code: reason, message: expect.stringMatching(text) });
  if (answer.status && status !== 400) expect(answer.status).toBe(status);
}
