import { agent } from "legate";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { startServer } from "../../src/server/serve.js";
import { createIssuer } from "./issuer.js";
import { restCaller } from "./rest.js";
import { newStore } from "./stores.js";

export const agentOf = (skills, more = {}) =>
  agent({ name: "Test", description: "An agent under test", version: "1.0.0", skills, ...more });

/** A promise that a test settles, to hold a handler at a chosen point. */
export function latch<T = void>() {
  let open: (value: T) => void;
  const opened = new Promise<T>((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}

/** A clock that runs, and that a test can also push forward. */
export function movableClock() {
  let ahead = 0;
  return {
    now: () => Date.now() + ahead,
    advance(ms) {
      ahead += ms;
    },
  };
}

/**
 * Serves an agent, or bare skills, on loopback for the length of one test, with JWTs from a local issuer.
 * `kind` picks the store, `seams` go to `startServer`, and every other option is a configuration key.
 */
export async function host(agentOrSkills, { kind = "sqlite", seams = {}, issuer = undefined, ...keys } = {}) {
  const hosted = "major" in agentOrSkills ? agentOrSkills : agentOf(agentOrSkills);
  const login = issuer ?? (await createIssuer());
  const logs = [];
  const config = {
    listen: "127.0.0.1:0",
    ...(keys.store ? {} : await newStore(kind)),
    logger: pino({}, { write: (line) => logs.push(line) }),
    deadlines: { drain: 500 },
    cluster: { poll: 100 },
    ...keys,
    auth: { issuers: [login.config], ...keys.auth },
  };
  let server = await startServer(hosted, config, seams);
  onTestFinished(() => server.close());
  return {
    config,
    issuer: login,
    /** The log's lines, as written. */
    logs,
    get url() {
      return server.url;
    },
    get grpcAddress() {
      return server.grpcAddress;
    },
    /** A REST caller with a token for these claims. */
    as: async (claims = {}) => restCaller(() => server.url, await login.token(claims)),
    close: () => server.close(),
    /** Closes the server, and starts it or another agent on the same store. */
    async restart(next = hosted) {
      await server.close();
      server = await startServer(next, config, seams);
    },
  };
}
