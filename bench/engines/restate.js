// One run of Restate: its server, its service and the load. Takes the options and prints the figures, both as JSON.
// servers/engines.js starts it in a network namespace, and everything in that ends with this process.
import { execFileSync, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { engineLoad } from "../load/engine-calls.js";
import { startProcess } from "../servers/process.js";

const SERVER = `@restatedev/restate-server-linux-${process.arch}/bin/restate-server`;
const [INGRESS_PORT, ADMIN_PORT] = [8080, 9070];
const SETTINGS = {
  RESTATE_DEFAULT_NUM_PARTITIONS: "1",
  RESTATE_LISTEN_MODE: "tcp",
  RESTATE_BIND_IP: "127.0.0.1",
  RESTATE_ADVERTISED_HOST: "127.0.0.1",
  RESTATE_DISABLE_TELEMETRY: "true",
  RESTATE_DISABLE_PROMETHEUS: "true",
  RESTATE_ROCKSDB_DISABLE_STATISTICS: "true",
  RESTATE_LOG_FILTER: "warn",
};

/** Posts to the server, again and again while it is starting. */
async function postWhenReady(port, path, body) {
  const signal = AbortSignal.timeout(30_000);
  const request = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    signal,
  };
  while (!signal.aborted) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, request).catch(() => undefined);
    if (response?.ok) return;
    await sleep(100);
  }
  throw new Error(`Restate did not accept a request to ${path}. The log of its service ends:\n${service.log()}`);
}

// In a new namespace no interface is up.
if (Object.keys(networkInterfaces()).length > 0) throw new Error("Restate must run in a new network namespace");
execFileSync("ip", ["link", "set", "lo", "up"]);

const options = JSON.parse(process.argv[2]);
// No other variable is passed on, since Restate reads its settings and proxies from them.
spawn(createRequire(import.meta.url).resolve(SERVER), ["--no-logo"], {
  cwd: options.directory,
  env: SETTINGS,
  stdio: ["ignore", process.stderr, process.stderr],
});
process.env.RESTATE_LOGGING = "WARN";
const service = await startProcess([join(import.meta.dirname, "restate-service.js")]);
await postWhenReady(ADMIN_PORT, "/deployments", { uri: `http://127.0.0.1:${service.port}` });
await postWhenReady(INGRESS_PORT, "/bench/steps", { text: "Ready?" });

console.log(JSON.stringify(await engineLoad({ port: INGRESS_PORT }, options)));
process.exit();
