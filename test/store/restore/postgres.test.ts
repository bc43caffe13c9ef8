import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { verifyAudit } from "../../../src/audit/verify.js";
import { vaultOf } from "../../support/gate.js";
import { scratchFolder } from "../../support/loopback.js";
import { BIN, PGBOUNCER, query, startPgBouncer } from "../../support/postgres.js";
import { baseBackup, startReplica } from "../../support/replica.js";
import { ask, causes, eventually, marks, ownPostgres, reports, untilReady } from "../../support/restore.js";
import { host } from "../../support/server.js";
import { newSecret, POSTGRES } from "../../support/stores.js";
import { claim, open } from "../open.js";

const run = (program, ...args) => promisify(execFile)(join(BIN, program), args);

/** Resolves once the node has committed something, and so has seen the database as it is now. */
const serves = (server) => eventually(async () => (await server.as()).send()).then(() => untilReady(server));

/** Leaves one waiting task in the store, and no node. */
async function stoppedWithTask(config) {
  const server = await host({ ask }, config);
  const { id } = await (await server.as()).send();
  await server.close();
  return id;
}

describe.skipIf(!POSTGRES)("a PostgreSQL store that no node was running on", () => {
  /** A database whose owner is no superuser, as on a managed service. */
  async function managedDatabase({ refusesFunctions = false } = {}) {
    const name = `managed_${randomBytes(8).toString("hex")}`;
    await query(POSTGRES, `CREATE ROLE ${name} LOGIN PASSWORD '${name}'`);
    await query(POSTGRES, `CREATE DATABASE ${name} OWNER ${name}`);
    onTestFinished(async () => {
      await query(POSTGRES, `DROP DATABASE ${name} WITH (FORCE)`);
      await query(POSTGRES, `DROP ROLE ${name}`);
    });
    const url = new URL(name, POSTGRES);
    await query(url.href, `CREATE SCHEMA store AUTHORIZATION ${name}; ALTER ROLE ${name} SET search_path = store`);
    if (refusesFunctions)
      await query(url.href, "REVOKE ALL ON FUNCTION pg_control_system, pg_current_wal_lsn FROM PUBLIC");
    return Object.assign(url, { username: name, password: name }).href;
  }

  it.each([false, true])(
    "is noticed after pg_restore, where the server's functions are refused: %s",
    async (refusesFunctions) => {
      const [store, elsewhere] = [
        await managedDatabase({ refusesFunctions }),
        await managedDatabase({ refusesFunctions }),
      ];
      const [secret, dump] = [newSecret(), join(scratchFolder(), "dump")];
      const id = await stoppedWithTask({ store, secret });
      await run("pg_dump", "--format=custom", "--no-acl", "--file", dump, store);
      await query(store, "VACUUM FULL tasks, writers, settings");
      await stoppedWithTask({ store, secret });
      expect(await causes(store)).toEqual([]);

      for (const target of [elsewhere, store]) {
        await run("pg_restore", "--clean", "--if-exists", "--no-owner", "--dbname", target, dump);
        await host({ ask }, { store: target, secret });
        expect([await causes(target), await marks(target)]).toEqual([["other-database"], { [id]: "same-keys" }]);
      }
    },
  );

  it("is noticed after point-in-time recovery, and not after a crash", async () => {
    const { postgres, config } = await ownPostgres();
    const id = await stoppedWithTask(config);
    const backup = await baseBackup(postgres);
    await postgres.crash();
    await postgres.start();
    await stoppedWithTask(config);
    expect(await causes(config.store)).toEqual([]);

    await postgres.crash();
    backup.write("data/recovery.signal", "");
    backup.write("data/postgresql.auto.conf", "restore_command = 'false'\nhot_standby = off\n");
    await backup.start();
    await Promise.all([host({ ask }, config), host({ ask }, config)]);
    expect([await causes(config.store), await marks(config.store)]).toEqual([["new-timeline"], { [id]: "same-keys" }]);
  });
});

describe.skipIf(!POSTGRES)("PostgreSQL under live nodes", () => {
  it("is restored once when a stale replica takes over, however many nodes notice", async () => {
    const { postgres, config } = await ownPostgres();
    const nodes = [await host({ ask }, config), await host({ ask }, config)];
    const callers = await Promise.all(nodes.map((node) => node.as()));
    const { id } = await callers[0].send();
    const replica = await startReplica(postgres);
    await replica.fallBehind();
    await callers[0].send({ taskId: id, text: "Ada" });
    const lost = await callers[1].send();
    await postgres.crash();
    await replica.promote();

    await Promise.all(nodes.map(serves));
    const marked = Object.entries(await marks(config.store)).filter(([, mark]) => mark);
    expect([await causes(config.store), marked]).toEqual([["lost-commits"], [[id, "same-keys"]]]);
    expect(nodes.map((node) => reports(node).length)).toEqual([1, 1]);
    await expect(callers[1].get(lost.id)).rejects.toMatchObject({ status: 404 });
    expect((await verifyAudit(await vaultOf(nodes[0]))).problems).toEqual([]);
  });

  it("marks nothing after a failover that lost nothing, unless a node is not there to say so", async () => {
    const { postgres, config } = await ownPostgres();
    const nodes = [await host({ ask }, config), await host({ ask }, config)];
    const { id } = await (await nodes[0].as()).send();
    async function failOver(primary) {
      const replica = await startReplica(primary);
      await query(config.store, "ALTER SYSTEM SET synchronous_standby_names = '*'");
      await query(config.store, "SELECT pg_reload_conf()");
      await eventually(async () =>
        expect(await query(config.store, "SELECT sync_state FROM pg_stat_replication")).toEqual([
          { sync_state: "sync" },
        ]),
      );
      await Promise.all(nodes.map(serves));
      await primary.crash();
      return replica.promote();
    }

    const promoted = await failOver(postgres);
    await Promise.all(nodes.map(serves));
    await nodes[1].restart();
    expect([await causes(config.store), (await marks(config.store))[id]]).toEqual([[], undefined]);

    await query(
      config.store,
      "INSERT INTO nodes (id, expires_at) VALUES ('crashed', extract(epoch FROM now()) * 1000 + 600000)",
    );
    await failOver(promoted);
    await expect((await nodes[0].as()).send()).rejects.toMatchObject({ status: 503 });
    await Promise.all(nodes.map(serves));
    expect([await causes(config.store), (await marks(config.store))[id]]).toEqual([["new-timeline"], "same-keys"]);
  });

  it("commits nothing on a base backup that was started on the same timeline", async () => {
    const { postgres, config } = await ownPostgres();
    const database = await open(config.store);
    await database.commit([[claim("kept")]]);
    const backup = await baseBackup(postgres);
    await database.commit([[claim("lost")]]);
    await postgres.crash();
    await backup.start();
    await expect(database.commit([[claim("refused")]])).rejects.toThrow("went back in time");
    expect([await causes(config.store), await query(config.store, "SELECT key FROM claims")]).toEqual([
      ["lost-commits"],
      [{ key: "kept" }],
    ]);
  });

  it.skipIf(!existsSync(PGBOUNCER))(
    "commits nothing through PgBouncer, even for a process that lost nothing",
    async () => {
      const { postgres } = await ownPostgres();
      const pooler = await startPgBouncer(postgres.url);
      onTestFinished(pooler.remove);
      const [idle, busy] = [await open(pooler.url), await open(pooler.url)];
      await idle.commit([[claim("kept")]]);
      const replica = await startReplica(postgres);
      await replica.fallBehind();
      await busy.commit([[claim("lost")]]);
      await postgres.crash();
      await replica.promote();
      for (const database of [idle, busy])
        await expect(database.commit([[claim("refused")]])).rejects.toThrow("went back in time");
      expect([await causes(postgres.url), await query(postgres.url, "SELECT key FROM claims")]).toEqual([
        ["new-timeline"],
        [{ key: "kept" }],
      ]);
    },
  );
});
