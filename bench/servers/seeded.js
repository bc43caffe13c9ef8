// Legate on a store that already holds many finished tasks, written directly in SQL.
import { closeSync, copyFileSync, createReadStream, existsSync, fsyncSync, mkdirSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import Sqlite from "better-sqlite3";
import { sendRpc, withHttp } from "../load/http-calls.js";
import { legate } from "./legate.js";

const secret = "A".repeat(43);
const AGE = 40 * 86_400_000;

/** Sends one real task for each caller, and copies those, each with its own ids and retry key, until there are `count`. */
export async function seed(directory, count) {
  mkdirSync(directory);
  const server = await legate({ config: { secret, store: "sqlite:legate.db" } })({ directory });
  await withHttp(server, 1, async ([connection]) => {
    for (const caller of server.callers) await sendRpc(connection, caller);
  }).finally(server.stop);

  const db = new Sqlite(join(directory, "legate.db"));
  const start = Date.now() - AGE;
  const idAt = (time, random) =>
    `printf('%08x-%04x-7000-8000-%012x', (${time}) >> 16, (${time}) & 65535, (${random}) & 281474976710655)`;
  const renamed = (column) => `replace(replace(${column}, c.model, c.id), c.model_context, c.context)`;
  db.exec(`
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; PRAGMA temp_store = MEMORY;
    CREATE TEMP TABLE models AS SELECT * FROM tasks;
    CREATE TEMP TABLE model_log AS SELECT * FROM task_log;
    CREATE INDEX temp.model_log_by_task ON model_log (task_id, position);
    DELETE FROM tasks; DELETE FROM task_log; DELETE FROM claims; DELETE FROM task_counts; DELETE FROM sweeps;
    CREATE TEMP TABLE copies AS
      WITH RECURSIVE times (at) AS (SELECT ${start} UNION ALL SELECT at + 1 FROM times LIMIT ${count})
      SELECT at, m.rowid AS number, m.id AS model, m.context ->> '$' AS model_context,
        ${idAt("at", "random()")} AS id, ${idAt("at", "random()")} AS context
      FROM times CROSS JOIN models m ON m.rowid = 1 + at % ${server.callers.length};
    INSERT INTO tasks
      SELECT c.id, version, owner, tenant, agent, major, skill, json_quote(c.context), state, outcome, at, node, due_at,
        json_set(${renamed("record")}, '$.createdAt', at, '$.updatedAt', at), turn
      FROM copies c CROSS JOIN models m ON m.rowid = c.number;
    INSERT INTO task_log
      SELECT c.id, position, last_event, c.at, ${renamed("notes")}, ${renamed("output")}
      FROM copies c CROSS JOIN model_log ON task_id = c.model;
    INSERT INTO claims SELECT hex(randomblob(11)), id, 1, at FROM copies;
    INSERT OR REPLACE INTO task_counts SELECT owner, agent, skill, state, 0, count(*) FROM tasks GROUP BY 1, 2, 3, 4;
  `);
  db.close();
}

/** The tasks are past the default period. They are swept only with `sweeping`. The server has `read(sql)` for its store. */
export const seeded =
  (count, { sweeping = false } = {}) =>
  async (options) => {
    const model = join(options.directory, `../seed-${count}`);
    if (!existsSync(model)) {
      process.once("exit", () => rmSync(model, { recursive: true }));
      await seed(model, count);
    }
    const path = join(options.directory, "legate.db");
    copyFileSync(join(model, "legate.db"), path);
    const file = openSync(path, "r+");
    fsyncSync(file);
    closeSync(file);

    function run(method, sql) {
      const db = new Sqlite(path);
      const result = db.prepare(sql)[method]();
      db.close();
      return result;
    }
    if (!sweeping) run("run", `INSERT INTO sweeps SELECT agent, '', ${Date.now()}, '' FROM tasks LIMIT 1`);
    const server = await legate({ config: { secret, store: "sqlite:legate.db" } })(options);
    /** Brings the file into the system's cache, where a small store always is. */
    const warm = () => finished(createReadStream(path, { highWaterMark: 2 ** 22 }).resume());
    return { ...server, warm, read: (sql) => run("all", sql) };
  };
