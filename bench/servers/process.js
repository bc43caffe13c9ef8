import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const MICROSECONDS_PER_TICK = 10_000;
const READY = /on https?:\/\/127\.0\.0\.1:(\d+)(?:, gRPC on 127\.0\.0\.1:(\d+))?/;

/** Starts a server with `node ...args`, and resolves once it has printed its ports. */
export async function startProcess(args) {
  const startedAt = performance.now();
  const env = { ...process.env, NODE_ENV: "production" };
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  const abandon = () => child.kill("SIGKILL");
  process.once("exit", abandon);
  const closed = once(child, "close").finally(() => process.off("exit", abandon));

  let log = "";
  child.stderr.on("data", (data) => {
    log = (log + data).slice(-4000);
  });

  const [, port, grpcPort] = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => READY.test(line) && resolve(READY.exec(line)));
    closed.then(() => reject(new Error(`The server ended before it was ready:\n${log}`)), reject);
  });

  return {
    port: Number(port),
    grpcPort: Number(grpcPort),
    pid: child.pid,
    startedAt,
    /** The end of what it wrote to standard error. */
    log: () => log,
    /** Its resident memory in MB, as the system sees it. */
    async resident() {
      const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", child.pid]);
      return (Number(stdout) * 1024) / 1e6;
    },
    /** The microseconds of processor time that it has used, and the bytes that it has written to disk. Linux only. */
    usage() {
      const read = (file) => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
      const [, user, system] = /\) (?:\S+ ){11}(\d+) (\d+)/.exec(read("stat"));
      const [, written] = /^write_bytes: (\d+)/m.exec(read("io"));
      return { cpu: (Number(user) + Number(system)) * MICROSECONDS_PER_TICK, written: Number(written) };
    },
    async stop() {
      child.kill("SIGTERM");
      await closed;
    },
  };
}
