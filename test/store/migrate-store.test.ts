import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { skill } from "legate";
import { raw } from "sql-template-tag";
import { describe, expect, it } from "vitest";
import { Blobs } from "../../src/store/blobs/blobs.js";
import { folderBackend } from "../../src/store/blobs/folder.js";
import { postgresBackend } from "../../src/store/blobs/postgres.js";
import { beginFile, keepFile } from "../../src/store/files.js";
import { importSqlite } from "../../src/store/postgres/import.js";
import { query } from "../support/postgres.js";
import { MAIN } from "../support/process.js";
import { host } from "../support/server.js";
import { newStore, POSTGRES } from "../support/stores.js";
import { locationOf, open } from "./open.js";

const migrateStore = (...args) => promisify(execFile)(process.execPath, [MAIN, "migrate-store", ...args]);
const greet = skill({ description: "Greet", effect: "read", run: (_, task) => task.ask("name", "Who?") });

describe.skipIf(!POSTGRES)("legate migrate-store", () => {
  it("carries waiting tasks, retry keys, counts and the secret", async () => {
    const [{ store: from }, { store: to }] = [await newStore(), await newStore("postgres")];
    const before = await host({ greet }, { store: from });
    const early = await before.as();
    const waiting = await early.send({ messageId: "first", text: "a\0b" });
    const done = await early.send({ taskId: (await early.send()).id, text: "Ada" });
    await expect(migrateStore(from, to)).rejects.toThrow(/already using/);
    await before.close();

    const file = join(dirname(locationOf(from).path), "secret");
    expect((await migrateStore(from, to)).stdout).toContain(file);
    await expect(migrateStore(from, to)).rejects.toThrow(/Name an empty database/);
    const secret = readFileSync(file, "utf8").trim();
    const caller = await (await host({ greet }, { store: to, secret, issuer: before.issuer })).as();
    expect(await caller.get(done.id)).toEqual(done);
    expect((await caller.send({ messageId: "first", text: "a\0b" })).id).toBe(waiting.id);
    expect((await caller.send({ taskId: waiting.id, text: "Bo" })).artifacts[0].parts).toEqual([{ text: "Bo" }]);
    expect((await caller.list()).totalSize).toBe(2);
  });

  it("leaves out no table and no column that the schema has", async () => {
    const [{ store: from }, { store: url }] = [await newStore(), await newStore("postgres")];
    const { path } = locationOf(from);
    await open(from);
    const source = new Sqlite(path);
    const tables = source.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    const samples = new Map();
    for (const table of tables) {
      const columns = source.pragma(`table_info(${table})`);
      const row = columns.map(({ name, type }, at) => (type === "INTEGER" ? 2 ** 40 + at : `${table} ${name} é`));
      source.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`).run(row);
      samples.set(table, Object.fromEntries(columns.map(({ name }, at) => [name, row[at]])));
    }
    source.close();

    await importSqlite({ path, url });
    const target = await open(url);
    const listed = await query(url, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()");
    expect(listed.map((row) => row.tablename).sort()).toEqual(
      [...tables, "blob_pieces", "migrations", "writers"].sort(),
    );
    // The nodes of a stopped deployment are gone.
    expect(await query(url, "SELECT FROM nodes")).toEqual([]);
    samples.delete("nodes");
    for (const [table, row] of samples) expect(await target.read(raw(`SELECT * FROM ${table}`))).toContainEqual(row);
  });

  it("moves stored files into the database", async () => {
    const [{ store: from }, { store: url }] = [await newStore(), await newStore("postgres")];
    const { path } = locationOf(from);
    const [key, content] = [randomBytes(32), randomBytes(700_000)];
    const folder = new Blobs({ keys: () => [key], open: async () => folderBackend(join(dirname(path), "files")) });
    const file = await folder.put("file", Readable.from([content]));
    const database = await open(from);
    await database.commit([
      [beginFile(database, { id: file.id, task: "t", slot: "s", labels: "" }, 0), keepFile(file)],
    ]);

    await importSqlite({ path, url });
    const moved = new Blobs({ keys: () => [key], open: async () => postgresBackend({ url }) });
    expect((await buffer(moved.get(file)).finally(() => moved.close())).equals(content)).toBe(true);
  });

  it("says what is wrong with its arguments", async () => {
    await expect(migrateStore("sqlite:missing.db", POSTGRES)).rejects.toThrow(/There is no store at/);
    await expect(migrateStore("sqlite:a.db", "sqlite:b.db")).rejects.toThrow(/TO must be a postgres/);
  });
});
