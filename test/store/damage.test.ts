import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import sql from "sql-template-tag";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openSqlite } from "../../src/store/sqlite/open.js";
import { scratchFolder } from "../support/loopback.js";
import { host } from "../support/server.js";
import { newStore } from "../support/stores.js";
import agent from "./agent.js";
import { claim, open } from "./open.js";

const opening = (path) => () => openSqlite({ path, serving: true });
const withSqlite = (path, work) => {
  const db = new Sqlite(path);
  try {
    return work(db);
  } finally {
    db.close();
  }
};

/** Copies of one store: as a clean stop leaves it, and as a crash does, with a further commit in its WAL. */
async function stores() {
  const path = join(scratchFolder(), "legate.db");
  const copy = () => {
    const folder = scratchFolder();
    cpSync(dirname(path), folder, { recursive: true });
    return join(folder, "legate.db");
  };
  await opening(path)().close();
  const stopped = copy();
  const database = opening(path)();
  await database.commit([[claim("late", "x".repeat(20_000))]]);
  const crashed = copy();
  await database.close();
  return { stopped, crashed };
}

describe("a SQLite store at the start", () => {
  it("has the commits that a crash left in its WAL, also in another folder", async () => {
    const database = await open(`sqlite:${(await stores()).crashed}`);
    expect(await database.read(sql`SELECT key FROM claims`)).toEqual([{ key: "late" }]);
  });

  it.each([
    ["is not a database", (path) => writeFileSync(path, "text ".repeat(200)), /damaged \(file is not a database/],
    ["was cut short", (path) => truncateSync(path, 20_000), /damaged .* restore a backup/],
    ["was emptied", (path) => truncateSync(path, 0), /has been emptied/],
    ["has a newer format", (path) => withSqlite(path, (db) => db.pragma("user_version = 999")), /Upgrade Legate/],
    ["has a format before 9", (path) => withSqlite(path, (db) => db.pragma("user_version = 8")), /version 9 and later/],
  ])("is refused if it %s", async (_, damage, reason) => {
    const { stopped } = await stores();
    damage(stopped);
    expect(opening(stopped)).toThrow(reason);
  });

  it("is not made anew by a command once it has been emptied", async () => {
    const { stopped } = await stores();
    truncateSync(stopped, 0);
    expect(() => openSqlite({ path: stopped, serving: false })).toThrow(/has been emptied/);
    rmSync(stopped);
    await opening(stopped)().close();
  });

  it("opens after a crash at any step of the first start", async () => {
    const folder = scratchFolder();
    const [pragma, crashes] = [Sqlite.prototype.pragma, []];
    const steps = vi.spyOn(Sqlite.prototype, "pragma").mockImplementation(function (...step) {
      crashes.push(scratchFolder());
      cpSync(folder, crashes.at(-1), { recursive: true });
      return pragma.apply(this, step);
    });
    await opening(join(folder, "legate.db"))().close();
    steps.mockRestore();
    expect(crashes.length).toBeGreaterThan(5);
    for (const crashed of crashes) await opening(join(crashed, "legate.db"))().close();
  });

  it("is refused without its WAL, until the loss is accepted", async () => {
    const { crashed } = await stores();
    rmSync(`${crashed}-wal`);
    expect(opening(crashed)).toThrow(/-wal file, which holds the latest commits, is missing/);
    rmSync(`${crashed}-shm`);
    await opening(crashed)().close();
  });

  it("is not made anew over a WAL that has lost its file", async () => {
    const { crashed } = await stores();
    rmSync(crashed);
    expect(opening(crashed)).toThrow(/missing or empty, but its -wal file is there/);
    expect([existsSync(crashed), existsSync(`${crashed}-wal`)]).toEqual([false, true]);
  });

  it("is left as it is beside another store's WAL, or when a backup was put under its old one", async () => {
    const [one, other] = [await stores(), await stores()];
    copyFileSync(`${other.crashed}-wal`, `${one.crashed}-wal`);
    const backup = join(scratchFolder(), "backup.db");
    withSqlite(other.stopped, (db) => db.prepare("VACUUM INTO ?").run(backup));
    copyFileSync(backup, other.crashed);
    for (const path of [one.crashed, other.crashed]) {
      const before = readFileSync(path);
      expect(opening(path)).toThrow(/-wal file beside it is another database's/);
      expect(readFileSync(path).equals(before)).toBe(true);
    }
  });

  it.skipIf(process.platform === "win32")("says that it cannot be written to", async () => {
    const { stopped } = await stores();
    const folder = dirname(stopped);
    for (const [file, mode] of [
      [stopped, 0o444],
      [`${stopped}-lock`, 0o666],
      [folder, 0o777],
    ])
      chmodSync(file, mode);
    onTestFinished(() => chmodSync(folder, 0o700));
    const asUser = (path) => () => {
      // Root ignores modes.
      const user = process.geteuid();
      if (user === 0) process.seteuid("nobody");
      try {
        opening(path)();
      } finally {
        process.seteuid(user);
      }
    };
    expect(asUser(stopped)).toThrow(/cannot be written to .* This user must be able to write/);
    chmodSync(folder, 0o555);
    expect(asUser(join(folder, "new.db"))).toThrow(/cannot be written to/);
  });
});

describe("a SQLite store in use", () => {
  it("says that it is damaged once a read meets overwritten pages, and is never ready again", async () => {
    const keys = await newStore();
    const path = keys.store.slice("sqlite:".length);
    const server = await host(agent, keys);
    const caller = await server.as();
    const { id } = await caller.send("lost");
    await server.close();
    const page = withSqlite(path, (db) =>
      db.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'task_log'").pluck().get(),
    );
    writeFileSync(path, readFileSync(path).fill(0xff, (page - 1) * 4096, page * 4096));
    await server.restart();
    await expect(caller.get(id)).rejects.toMatchObject({ status: 503, message: expect.stringContaining("damaged") });
    await expect(caller.call("GET", "/readyz")).rejects.toThrow("it is damaged");
    expect(server.logs.join()).toContain("database disk image is malformed");
  });

  it("stops acknowledging when its WAL is deleted, and keeps what that held", async () => {
    const keys = await newStore();
    const server = await host(agent, keys);
    const caller = await server.as();
    const kept = [await caller.send()];
    const path = keys.store.slice("sqlite:".length);
    rmSync(`${path}-wal`);
    const send = async () => kept.push(await caller.send());
    await vi.waitFor(() => expect(send()).rejects.toThrow("was moved or deleted"), 5000);
    await expect(caller.call("GET", "/readyz")).rejects.toThrow("was moved or deleted");
    const copy = join(scratchFolder(), "legate.db");
    copyFileSync(path, copy);
    const stored = withSqlite(copy, (db) => db.prepare("SELECT id FROM tasks").pluck().all());
    expect(stored).toEqual(expect.arrayContaining(kept.map(({ id }) => id)));
  });

  it("waits for another program's lock without holding up the event loop", async () => {
    const { store } = await newStore();
    const database = await open(store);
    const other = new Sqlite(store.slice("sqlite:".length)).exec("BEGIN IMMEDIATE");
    const committing = database.commit([[claim("k")]]);
    await sleep(100);
    other.close();
    expect(await committing).toEqual([]);
  });
});
