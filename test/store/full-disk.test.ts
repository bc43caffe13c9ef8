import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import sql from "sql-template-tag";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { folderBackend } from "../../src/store/blobs/folder.js";
import { scratchFolder } from "../support/loopback.js";
import { spawnServer } from "../support/process.js";
import { textOf } from "../support/rest.js";
import { filesUnder } from "../support/retention.js";
import { newStore } from "../support/stores.js";
import { claim, open } from "./open.js";

const AGENT = new URL("agent.js", import.meta.url);
const soon = (check) => vi.waitFor(check, { timeout: 15_000, interval: 100 });

/** No file of the process can be written past this size. Pipes and sockets are not limited. */
const limit = (pid, bytes) => void execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);

it("says that a SQLite store is full, commits nothing of the batch, and goes on when there is room", async () => {
  const database = await open((await newStore()).store);
  const large = claim("large", "x".repeat(200_000));
  const full = database.commit([[{ query: sql`PRAGMA max_page_count = 1` }, claim("small")], [large]]);
  await expect(full).rejects.toMatchObject({ code: "UNAVAILABLE", message: expect.stringContaining("disk is full") });
  expect([database.health.trouble, await database.read(sql`SELECT key FROM claims`)]).toEqual(["full", []]);
  expect(await database.commit([[{ query: sql`PRAGMA max_page_count = 100000` }, large]])).toEqual([]);
});

describe.skipIf(spawnSync("prlimit", ["--version"]).error)("a process whose files cannot grow", () => {
  it("refuses sends, still reads, recovers by itself, and has every task that it acknowledged", async () => {
    const server = await spawnServer(AGENT, { cluster: { lease: "2s" } });
    const caller = await server.as();
    const burst = () => Promise.allSettled(Array.from({ length: 40 }, (_, at) => caller.send(`${at}`.padEnd(9000))));
    const first = await caller.send("first");
    limit(server.child.pid, 1_500_000);
    const sends = [...(await burst()), ...(await burst()), ...(await burst())];
    const refusals = sends.flatMap((send) => send.reason ?? []);
    expect(new Set(refusals.map(({ status }) => status))).toEqual(new Set([503]));
    await expect(caller.call("GET", "/readyz")).rejects.toThrow("could not read or write");
    expect(await caller.get(first.id)).toEqual(first);

    limit(server.child.pid, "unlimited");
    await soon(() => caller.call("GET", "/readyz"));
    const acknowledged = [first, ...sends.flatMap((send) => send.value ?? []), await caller.send("last")];
    expect((await server.kill()).stderr).toMatch(/SQLITE_IOERR_WRITE.*the store is unavailable/);
    await server.start();
    for (const task of acknowledged)
      expect(textOf((await caller.get(task.id)).artifacts[0])).toBe(textOf(task.artifacts[0]));
  });

  it("outlives its log, which goes on when there is room", async () => {
    const path = join(scratchFolder(), "log");
    const program = `
      import { logDestination } from "${new URL("../../dist/deployment/log-destination.js", import.meta.url)}";
      const log = logDestination();
      process.on("message", (line) => process.send(log.write(line)));`;
    const file = openSync(path, "a");
    const child = spawn(process.execPath, ["--input-type=module", "-e", program], {
      stdio: ["ignore", file, 2, "ipc"],
    });
    closeSync(file);
    onTestFinished(() => void child.kill());
    const log = (line) => child.send(line) && once(child, "message");
    limit(child.pid, 0);
    for (let line = 0; line < 40; line++) await log("x".repeat(64 * 1024));
    limit(child.pid, "unlimited");
    await log("lost");
    await log("room again");
    const written = readFileSync(path, "utf8");
    expect([written.endsWith("room again"), written.length < 1_100_000]).toEqual([true, true]);
  });

  it("fails a task whose file takes all the room, gives the room back, and says that files cannot be stored", async () => {
    const folder = scratchFolder();
    const server = await spawnServer(AGENT, { files: { folder } });
    const caller = await server.as();
    const send = () => caller.send({ skill: "file" });
    limit(server.child.pid, 4_000_000);
    expect((await send()).metadata.legate.outcome).toBe("failed_before_effect");
    expect(await caller.call("GET", "/readyz")).toMatchObject({ status: "degraded" });
    await soon(() => expect(filesUnder(folder)).toEqual([]));
    limit(server.child.pid, "unlimited");
    expect((await send()).status.state).toBe("TASK_STATE_COMPLETED");
    expect(await caller.call("GET", "/readyz")).toEqual({ status: "ok" });
    expect((await server.kill()).stderr).toMatch(/A file cannot be stored in .*EFBIG/);
  });

  it("takes a folder that is full already for an outage", async () => {
    const backend = folderBackend(scratchFolder());
    limit(process.pid, 0);
    const putting = backend.put("file", [Buffer.from("content")]).finally(() => limit(process.pid, "unlimited"));
    await expect(putting).rejects.toMatchObject({ code: "UNAVAILABLE", trouble: "full" });
  });
});
