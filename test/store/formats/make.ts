/** Makes a sample: a small store, and beside it what its server said that it holds. */
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { onTestFinished } from "vitest";
import { scratchFolder } from "../../support/loopback.js";
import { BIN, query } from "../../support/postgres.js";
import { configs, hooked, sink } from "../../support/push.js";
import { collect } from "../../support/rest.js";
import { host } from "../../support/server.js";
import { newSecret, POSTGRES } from "../../support/stores.js";
import { OPERATOR, OWNER, sampleAgent } from "./agent.js";

/** For each kind of store: an empty one, and how to write it to a file and read it back. */
export const FORMATS = {
  sqlite: {
    extension: "db",
    create: async () => `sqlite:${join(scratchFolder(), "legate.db")}`,
    async save(store, file) {
      rmSync(file, { force: true });
      const db = new Sqlite(store.slice("sqlite:".length));
      db.prepare("VACUUM INTO ?").run(file);
      db.close();
    },
    load: async (store, file) => copyFileSync(file, store.slice("sqlite:".length)),
  },
  postgres: {
    extension: "sql",
    async create() {
      const name = `sample_${randomBytes(8).toString("hex")}`;
      await query(POSTGRES, `CREATE DATABASE ${name}`);
      onTestFinished(async () => void (await query(POSTGRES, `DROP DATABASE ${name} WITH (FORCE)`)));
      return new URL(name, POSTGRES).href;
    },
    async save(store, file) {
      const { stdout } = await promisify(execFile)(join(BIN, "pg_dump"), ["--no-owner", "--inserts", store]);
      // Comments, psql's commands and settings that an older server lacks are left out.
      writeFileSync(file, stdout.replace(/^(--.*|\\.*|SET \w+_timeout .*)\n/gm, "").replace(/\n{2,}/g, "\n"));
    },
    async load(store, file) {
      await query(store, readFileSync(file, "utf8"));
      // A sample stands for a store that is upgraded where it is, and not for a restored one.
      await query(store, "DELETE FROM settings WHERE name = 'database'");
    },
  },
};

/** All that callers and operators can read of a sample. */
export async function contentsOf(server, tasks) {
  const [owner, operator] = [await server.as(OWNER), await server.as(OPERATOR)];
  const api = (path) => operator.call("GET", `/_legate/${path}`);
  return {
    tasks: await owner.list("?includeArtifacts=true"),
    events: await collect(owner.subscribe(tasks.tell, 0)),
    reply: await owner.send({ skill: "greet", messageId: "greet" }),
    webhooks: await owner.call("GET", configs(tasks.ask)),
    timelines: await Promise.all(Object.values(tasks).map((id) => api(`tasks/${id}?payloads=true`))),
    approvals: await api("approvals"),
    keys: await api("keys"),
    audit: await api(`audit?task=${tasks.tell}&action=a2a.message.send`),
  };
}

/** Writes `${stem}.json` and the store's own file. The secret and the key in them protect nothing else. */
export async function makeSample(kind, stem) {
  const { create, save, extension } = FORMATS[kind];
  const [store, secret, receiver] = [await create(), newSecret(), await sink()];
  const { url } = receiver;
  const server = await host(sampleAgent(), { store, secret, egress: { allow: [url] } });
  const [owner, operator] = [await server.as(OWNER), await server.as(OPERATOR)];
  const tasks = {};
  for (const skill of ["tell", "ask", "pay", "lose"]) {
    const options = skill === "ask" ? hooked({ id: "hook", url, token: "token" }) : {};
    tasks[skill] = (await owner.send({ skill, messageId: skill }, options)).id;
  }
  const { key } = await operator.call("POST", "/_legate/keys", { agent: "keyed" });
  const contents = await contentsOf(server, tasks);
  await receiver.got(["task", "WORKING", "INPUT_REQUIRED"]);
  await server.close();
  await save(store, `${stem}.${extension}`);
  writeFileSync(`${stem}.json`, `${JSON.stringify({ madeAt: Date.now(), secret, key, tasks, contents }, null, 2)}\n`);
}

/** A sample's recorded contents, with the timeline row that format 9's release did not show: the end of a lost effect. */
export function withUnknownEffect(contents) {
  const row = { kind: "effect", name: "lose", status: "unknown" };
  const timelines = contents.timelines.map((shown) => {
    const statuses = shown.timeline.filter(({ name }) => name === row.name).map(({ status }) => status);
    return statuses.join() === "started" ? { ...shown, timeline: [...shown.timeline, row] } : shown;
  });
  return { ...contents, timelines };
}
