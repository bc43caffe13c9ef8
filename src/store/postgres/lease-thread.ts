/**
 * A worker thread that renews a node's lease when its heartbeats stop. It only extends an existing row and reports
 * nothing back. A node that was blocked confirms its lease through its own writer, which also detects restores.
 */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { renewLeaseQuery } from "../scheduler-store.js";
import type { PostgresConnection } from "./connection.js";
import { Connector } from "./connector.js";
import { NOW } from "./database.js";
import type { Login, PostgresLocation } from "./location.js";

export interface ThreadOptions {
  location: PostgresLocation;
  asksForPassword: boolean;
}

export type ToThread = { node: string; lease: number } | { password: string };
export type FromThread = { login: Login };

/** After this long the event loop may be stuck for good, so the lease expires and other nodes take the tasks. */
const MAX_BLOCKED_MS = 60_000;

const port = parentPort as MessagePort;
const { location, asksForPassword } = workerData as ThreadOptions;
const connector = new Connector(asksForPassword ? { ...location, password: askForPassword } : location);
const timers = new Map<string, NodeJS.Timeout>();
let connection: Promise<PostgresConnection | undefined> | undefined;
let answer: ((password: string) => void) | undefined;

port.on("message", (message: ToThread) => {
  if ("password" in message) return answer?.(message.password);
  const { node, lease } = message;
  const until = performance.now() + MAX_BLOCKED_MS;
  const stop = () => {
    clearInterval(timers.get(node));
    timers.delete(node);
  };
  stop();
  // Heartbeats come every quarter of a lease.
  const timer = setInterval(() => (performance.now() < until ? void renew(node, lease) : stop()), lease / 3);
  timers.set(node, timer);
  // Connect in advance, since a blocked event loop cannot supply a password.
  void connect();
});

function askForPassword(login: Login): Promise<string> {
  port.postMessage({ login } satisfies FromThread);
  return new Promise((resolve) => {
    answer = resolve;
  });
}

function connect(): Promise<PostgresConnection | undefined> {
  const forget = () => {
    connection = undefined;
    return undefined;
  };
  connection ??= connector
    .connect({ query_timeout: 3000, pipeline: true })
    .then((client) => client.once("end", forget), forget);
  return connection;
}

async function renew(node: string, lease: number): Promise<void> {
  const client = await connect();
  const { text, values } = renewLeaseQuery(NOW, node, lease);
  await client?.inSchema(() => client.query({ text, values })).catch(() => client.destroy());
}
