import { execFile } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { skill } from "legate";
import { expect, onTestFinished, vi } from "vitest";
import { scratchFolder } from "./loopback.js";
import { query, startPostgres } from "./postgres.js";
import { MAIN } from "./process.js";
import { newSecret } from "./stores.js";

export const ask = skill({ description: "Ask", effect: "read", run: (_, task) => task.ask("name", "Who?") });

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 25 });

export const untilReady = (server) =>
  eventually(async () => expect((await fetch(`${server.url}/readyz`)).status).toBe(200));

/** Runs the built command on a store. */
export function legate({ store, secret }, ...args) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "legate.yaml"), JSON.stringify({ store, secret }));
  return promisify(execFile)(process.execPath, [MAIN, ...args], { cwd });
}

export const pathOf = (store) => store.slice("sqlite:".length);

/** Runs `legate backup`. Returns the copy's file, and a function that restores it as the manual says. */
export async function backUp(config) {
  const folder = join(scratchFolder(), "backup");
  await legate(config, "backup", folder);
  const home = dirname(pathOf(config.store));
  return {
    file: join(folder, "legate.db"),
    restore() {
      rmSync(home, { recursive: true });
      cpSync(folder, home, { recursive: true });
    },
  };
}

/** A PostgreSQL for one test, and the configuration of a node on it. */
export async function ownPostgres() {
  const postgres = await startPostgres();
  onTestFinished(postgres.remove);
  return { postgres, config: { store: postgres.url, secret: newSecret(), cluster: { lease: "2s", poll: 100 } } };
}

export async function rows(store, text) {
  if (!store.startsWith("sqlite:")) return query(store, text);
  const db = new Sqlite(pathOf(store));
  try {
    return db.prepare(text).all();
  } finally {
    db.close();
  }
}

/** Each stored task's `restored`, by its id. */
export async function marks(store) {
  const tasks = (await rows(store, "SELECT record FROM tasks")).map(({ record }) => JSON.parse(record));
  return Object.fromEntries(tasks.map(({ id, restored }) => [id, restored]));
}

export const causes = async (store) =>
  (await rows(store, "SELECT cause FROM restores ORDER BY id")).map((row) => row.cause);

/** The log's reports of a restore. */
export const reports = ({ logs }) => logs.map((line) => JSON.parse(line)).filter((entry) => entry.restore);
