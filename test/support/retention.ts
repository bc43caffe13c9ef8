import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { skill } from "legate";
import sql, { raw } from "sql-template-tag";
import { onTestFinished } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { openDeployment } from "../../src/deployment/deployment.js";
import { Sweeper } from "../../src/retention/sweeper.js";
import { agentOf, host, movableClock } from "./server.js";

export const DAY = 86_400_000;

const described = (more) => skill({ description: "Under test", effect: "read", ...more });

/** Serves skills that leave every kind of row, with a deployment opened beside the server as a command opens one. */
export async function keeping(keys = {}) {
  const ran = { write: 0, paid: 0, aborted: 0 };
  const skills = {
    echo: described({ run: (text) => text }),
    reply: described({ reply: (text) => text }),
    steps: described({ run: (text, task) => task.step("remember", () => text) }),
    ask: described({ run: (text, task) => task.ask("why", text) }),
    file: described({ run: (text) => new File([text.padEnd(1_100_000, ".")], `${text}.txt`, { type: "text/plain" }) }),
    hold: described({
      run: (_, { signal }) => new Promise((end) => signal.addEventListener("abort", () => end(ran.aborted++))),
    }),
    write: described({ effect: "write", run: (text) => `${text} ${++ran.write}` }),
    review: described({ effect: "destructive", run: (text) => text }),
    crash: described({ effect: "write", run: () => Promise.reject(new Error("Cut off")) }),
    owe: described({
      effect: "write",
      resumable: true,
      async run(text, task) {
        await task.effect("pay", { args: text, run() {}, compensate: () => Promise.reject(new Error("No refund")) });
        throw new Error("Out of stock");
      },
    }),
    pay: described({
      effect: "write",
      resumable: true,
      run: (text, task) => task.effect("pay", { args: text, run: () => ++ran.paid, once: text }),
    }),
  };
  const clock = movableClock();
  const server = await host(agentOf(skills, { defaultSkill: "echo" }), { seams: { clock }, ...keys });
  // The server's own sweep is done or far off, and this one is always due.
  const config = parseConfig({ ...server.config, retention: { ...keys.retention, every: 1 } });
  const deployment = await openDeployment(config, { serving: false });
  onTestFinished(deployment.close);
  const read = (query) => deployment.database.read(raw(query));
  return {
    server,
    deployment,
    ran,
    clock,
    read,
    count: async (table) => (await read(`SELECT count(*) AS total FROM ${table}`))[0].total,
    /** Moves the clock on, and sweeps. */
    async sweepAfter(ms) {
      clock.advance(ms);
      await deployment.commits.commit([{ query: sql`DELETE FROM sweeps` }]);
      await new Sweeper(deployment, { agent: "Test", clock }).sweep();
    },
  };
}

export async function tablesOf({ config, database }) {
  const rows = await database.read(
    config.store.kind === "sqlite"
      ? sql`SELECT name FROM sqlite_schema WHERE type = 'table'`
      : sql`SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()`,
  );
  return rows.map(({ name }) => name);
}

/** The names of the tables whose rows hold this text. */
export async function tablesWith(deployment, text) {
  const found = [];
  for (const table of await tablesOf(deployment)) {
    const rows = await deployment.database.read(sql`SELECT * FROM ${raw(table)}`);
    if (rows.some((row) => Object.values(row).some((value) => String(value).includes(text)))) found.push(table);
  }
  return found.sort();
}

export const filesUnder = (folder) =>
  (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [])
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

/** Never for a store that this process has open: closing a descriptor of the file would drop its locks. */
export const filesWith = (folder, text) => filesUnder(folder).filter((path) => readFileSync(path).includes(text));

export const blobCount = async ({ config, database }) =>
  config.store.kind === "sqlite"
    ? filesUnder(join(dirname(config.store.path), "files")).length
    : (await database.read(sql`SELECT DISTINCT blob FROM blob_pieces`)).length;
