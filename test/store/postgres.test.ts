import { existsSync } from "node:fs";
import { inspect } from "node:util";
import { skill } from "legate";
import pg from "pg";
import sql from "sql-template-tag";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { freePort, PGBOUNCER, query, startPgBouncer, startPostgres } from "../support/postgres.js";
import { host } from "../support/server.js";
import { newSecret, newStore, POSTGRES } from "../support/stores.js";
import { claim, open } from "./open.js";
import { onNext, relay } from "./relay.js";
import { selfSigned } from "./tls.js";

const keys = async (store) => (await query(store, "SELECT key FROM claims ORDER BY key")).map((row) => row.key);

describe.skipIf(!POSTGRES)("the PostgreSQL driver", () => {
  const fresh = async () => (await newStore("postgres")).store;

  it("reports no outage for a read that comes after it has closed", async () => {
    const log = { error: vi.fn() };
    const database = await open(await fresh(), { log });
    await database.close();
    await expect(database.read(sql`SELECT 1`)).rejects.toMatchObject({ code: "UNAVAILABLE" });
    expect(log.error).not.toHaveBeenCalled();
  });

  it("commits a usual batch in one round trip", async () => {
    const network = await relay(await fresh());
    const database = await open(network.url);
    let sent = 0;
    network.sent = () => void sent++;
    await database.commit([[claim("a")], [claim("b"), { query: sql`DELETE FROM journal WHERE task_id = ${"t"}` }]]);
    expect(sent).toBe(1);
  });

  it("commits a required change in one round trip, so that a node which then blocks holds no lock", async () => {
    const network = await relay(await fresh());
    const database = await open(network.url);
    await database.commit([[claim("a")]]);
    let sent = 0;
    network.sent = () => void sent++;
    const touch = (key) => [{ query: sql`UPDATE claims SET at = at + 1 WHERE key = ${key}`, required: true }];
    expect(await database.commit([touch("a")])).toEqual([]);
    expect(sent).toBe(1);
    expect(await database.commit([touch("a"), touch("b")])).toEqual([{ write: 1, change: 0 }]);
  });

  it("does not take a long queue of reads for an outage", async () => {
    const database = await open(await fresh());
    const reads = Array.from({ length: 8 * 14 }, () => database.read(sql`SELECT pg_sleep(0.25)`));
    expect((await Promise.allSettled(reads)).filter(({ status }) => status === "rejected")).toHaveLength(0);
  });

  it("learns by reading that a commit whose answer was lost was made", async () => {
    const store = await fresh();
    const network = await relay(store);
    const database = await open(network.url);
    onNext(network, "the key", () => "lose answer");
    expect(await database.commit([[claim("the key")]])).toEqual([]);
    expect(await keys(store)).toEqual(["the key"]);
  });

  it("turns away a batch that arrives after it was given up", async () => {
    const store = await fresh();
    const network = await relay(store);
    const database = await open(network.url);
    await database.commit([[claim("n", "holder", 0)]]);
    onNext(network, "UPDATE claims", () => "hold");
    await database.commit([[{ query: sql`UPDATE claims SET at = at + 1` }]]);
    await network.release();
    expect(await database.read(sql`SELECT at FROM claims`)).toEqual([{ at: 1 }]);
  });

  it("gets past a writer that stalled while it held locks", async () => {
    const store = await fresh();
    const database = await open(store);
    const stalled = new pg.Client(store).on("error", () => {});
    await stalled.connect();
    onTestFinished(() => stalled.end());
    await stalled.query("BEGIN; INSERT INTO writers VALUES ('x', 1, 0); INSERT INTO claims VALUES ('k', 'x', 0, 0)");
    expect(await database.commit([[claim("k")]])).toEqual([]);
  });

  it("gives contested keys to one node, in whatever order each asks for them", async () => {
    const store = await fresh();
    const nodes = [await open(store), await open(store)];
    for (let round = 0; round < 20; round++) {
      const write = Array.from({ length: 50 }, (_, at) => claim(`${round} ${at}`));
      const refusals = await Promise.all([nodes[0].commit([write]), nodes[1].commit([write.toReversed()])]);
      expect(refusals.flat()).toHaveLength(1);
    }
  });

  it("commits synchronously where the server's setting is not to", async () => {
    const store = `${await fresh()}%20-csynchronous_commit%3Doff`;
    const record = sql`INSERT INTO claims VALUES (current_setting('synchronous_commit'), '', 0, 0)`;
    await (await open(store)).commit([[{ query: record }]]);
    expect(await keys(store)).toEqual(["on"]);
  });

  it("migrates once when nodes start together, and refuses a newer schema", async () => {
    const store = await fresh();
    await Promise.all([open(store), open(store), open(store), open(store)]);
    expect(await query(store, "SELECT FROM migrations")).toHaveLength(1);
    await query(store, "INSERT INTO migrations VALUES (999)");
    await expect(open(store)).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
  });

  it("says why it cannot connect, and never shows the password", async () => {
    const { host: address } = new URL(POSTGRES);
    for (const [url, reason] of [
      [`postgres://legate:hunter2@${address}/postgres`, /password authentication failed/],
      [`postgres://legate:hunter2@127.0.0.1:${await freePort()}/postgres`, /ECONNREFUSED/],
      [`postgres://legate:hunter2/x@${address}/postgres`, /URL is not valid/],
    ]) {
      const error = await open(url).catch((thrown) => thrown);
      expect(error.message).toMatch(reason);
      expect(inspect(error, { depth: 5 })).not.toContain("hunter2");
    }
  });

  it("verifies the server's certificate, and serves through PgBouncer in transaction mode", async () => {
    const { cert, key, certFile } = selfSigned();
    const settings = { ssl: true, ssl_cert_file: "../cert", ssl_key_file: "../key" };
    const server = await startPostgres({ settings, files: { cert, key } });
    onTestFinished(server.remove);
    const secure = `${server.url.replace("127.0.0.1", "localhost")}?sslmode=verify-full`;
    await expect(open(secure)).rejects.toThrow(/self.signed/);
    const echo = skill({ description: "Echo", effect: "read", run: (_, task) => task.ask("name", "Who?") });
    const secret = newSecret();
    const direct = await host({ echo }, { store: `${secure}&sslrootcert=${certFile}`, secret });
    expect(await query(server.url, "SELECT FROM pg_stat_ssl WHERE ssl")).not.toEqual([]);

    if (!existsSync(PGBOUNCER) && !process.env.CI) return console.warn("PgBouncer is not installed: skipped");
    const { url: store, remove } = await startPgBouncer(server.url);
    onTestFinished(remove);
    const pooled = await (await host({ echo }, { store, secret, issuer: direct.issuer })).as();
    const twice = (at) => pooled.send({ messageId: `${at >> 1}` });
    const asked = await Promise.all(Array.from({ length: 20 }, (_, at) => twice(at)));
    expect(new Set(asked.map((task) => task.id)).size).toBe(10);
    const stream = await pooled.subscribe(asked[0].id);
    await (await direct.as()).send({ taskId: asked[0].id, text: "Ada" });
    const states = [];
    for await (const event of stream) states.push(event.statusUpdate?.status.state);
    expect(states.at(-1)).toBe("TASK_STATE_COMPLETED");
  });
});

describe.skipIf(!POSTGRES)("a node whose database is away", () => {
  async function node() {
    const { store, secret } = await newStore("postgres");
    const network = await relay(store);
    const runs = [];
    const note = skill({ description: "Note", effect: "write", run: (text) => `${runs.push(text)}` });
    const server = await host({ note }, { store: network.url, secret, cluster: { lease: "2s", poll: 100 } });
    const status = async (path) => (await fetch(server.url + path)).status;
    const ready = () => vi.waitFor(async () => expect(await status("/readyz")).toBe(200), { timeout: 15_000 });
    return { store, network, runs, server, status, ready, caller: await server.as() };
  }

  it("tells callers to retry, and runs once a task whose commit was in doubt", async () => {
    const { network, runs, status, ready, caller } = await node();
    onNext(network, "in doubt", () => {
      network.state = "refusing";
      return "lose answer";
    });
    const message = { messageId: "m", text: "in doubt" };
    await expect(caller.send(message)).rejects.toMatchObject({ status: 503 });
    await expect(caller.send("new")).rejects.toMatchObject({ status: 503 });
    expect([await status("/healthz"), await status("/readyz"), runs]).toEqual([200, 503, []]);
    network.state = "open";
    await ready();
    expect((await caller.send(message)).status.state).toBe("TASK_STATE_COMPLETED");
    expect(runs).toEqual(["in doubt"]);
  });

  it("gives up a connection that has gone silent, and recovers", async () => {
    const { network, runs, status, ready, caller } = await node();
    network.state = "silent";
    await expect(caller.send("lost")).rejects.toMatchObject({ status: 503 });
    expect(await status("/readyz")).toBe(503);
    network.drop();
    network.state = "open";
    await ready();
    await caller.send("kept");
    expect(runs).toEqual(["kept"]);
  });

  it("still shuts down", async () => {
    const { network, server, caller } = await node();
    onNext(network, "in doubt", () => {
      network.state = "refusing";
      return "lose answer";
    });
    await expect(caller.send("in doubt")).rejects.toMatchObject({ status: 503 });
    await server.close();
  });

  it("is not ready while the disk is full, although its lease is renewed", async () => {
    const { store, runs, status, ready, caller } = await node();
    await query(
      store,
      `CREATE FUNCTION disk_full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
       CREATE TRIGGER disk_full BEFORE INSERT ON task_log EXECUTE FUNCTION disk_full()`,
    );
    await expect(caller.send()).rejects.toMatchObject({ status: 503 });
    expect([await status("/readyz"), runs]).toEqual([503, []]);
    await expect(caller.send()).rejects.toThrow("its disk is full");
    await query(store, "DROP TRIGGER disk_full ON task_log");
    await ready();
  });

  it("loses nothing when the server crashes or turns read-only, and recovers from each", async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.remove);
    const echo = skill({ description: "Echo", effect: "read", run: (text) => text });
    const server = await host({ echo }, { store: postgres.url, secret: newSecret(), cluster: { lease: "2s" } });
    const caller = await server.as();
    const soon = (check) => vi.waitFor(check, { timeout: 15_000, interval: 100 });
    const readOnly = async (setting) => {
      await query(postgres.url, `ALTER SYSTEM SET default_transaction_read_only = ${setting}`);
      await query(postgres.url, "SELECT pg_reload_conf()");
    };
    const { id } = await caller.send("kept");

    await postgres.crash();
    await expect(caller.send()).rejects.toThrow("it cannot be reached");
    await expect(caller.call("GET", "/readyz")).rejects.toThrow("it cannot be reached");
    await postgres.start();
    await soon(() => caller.send());

    await readOnly("on");
    await soon(() => expect(caller.send()).rejects.toThrow("it cannot be written to"));
    await expect(caller.call("GET", "/readyz")).rejects.toThrow("it cannot be written to");
    await expect(open(postgres.url)).rejects.toThrow("read-only");
    expect((await caller.get(id)).status.state).toBe("TASK_STATE_COMPLETED");
    await readOnly("off");
    await soon(() => caller.call("GET", "/readyz"));
    expect(server.logs.join()).toMatch(/the store is unavailable: it cannot be written to/);
  });
});
