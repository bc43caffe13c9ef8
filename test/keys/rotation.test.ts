import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { skill } from "legate";
import sql, { raw } from "sql-template-tag";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { anchorMac } from "../../src/audit/anchors.js";
import { AuditChain } from "../../src/audit/chain.js";
import { verifyAudit } from "../../src/audit/verify.js";
import { parseConfig } from "../../src/config/index.js";
import { openBlobs } from "../../src/deployment/blobs.js";
import { openDeployment } from "../../src/deployment/deployment.js";
import { createSlotToken } from "../../src/engine/decisions/slot-tokens.js";
import { slots } from "../../src/engine/machine/slots.js";
import { StoredKeys } from "../../src/gate/identity/stored-keys.js";
import { Key, newSecret } from "../../src/keys/key.js";
import { SEALED_COLUMNS } from "../../src/keys/reseal.js";
import { rotateSecret } from "../../src/keys/rotation.js";
import { dropAuditBlocks } from "../../src/retention/audit.js";
import { newErasure, signErasure } from "../../src/store/erasures.js";
import { GroupCommit } from "../../src/store/group-commit.js";
import { OPERATOR, OWNER, sampleAgent } from "../store/formats/agent.js";
import { contentsOf, FORMATS, withUnknownEffect } from "../store/formats/make.js";
import { paying, writing } from "../support/effects.js";
import { commandsOn, vaultOf } from "../support/gate.js";
import { scratchFolder } from "../support/loopback.js";
import { hooked, sink } from "../support/push.js";
import { collect, restCaller, textOf } from "../support/rest.js";
import { host } from "../support/server.js";
import { newStore, STORES } from "../support/stores.js";

const WRONG = { code: "WRONG_SECRET" };
/** Too large to be sent inline. */
const LARGE = "0123456789".repeat(110_000);
const GRANT = { tenant: "acme", agent: "billing", scopes: [] };
const withSecret = ({ config }, secret) => ({ config: { ...config, secret } });
const jwksOf = async ({ url }) => (await fetch(`${url}/.well-known/jwks.json`)).json();
const rotate = (deployment) => rotateSecret(deployment, { timeout: 5000, proveAgain: async () => {} });

async function open({ config }, intercept = undefined) {
  const deployment = await openDeployment(parseConfig(config), { serving: false, intercept });
  let closing;
  const close = () => (closing ??= deployment.close());
  onTestFinished(close);
  return { ...deployment, close, environment: "development" };
}

function setClock(time) {
  vi.setSystemTime(time);
  onTestFinished(() => void vi.useRealTimers());
}

/** Every stored key and credential that is still sealed as the store's first root key would seal it. */
async function underFirstKey({ database }) {
  const reads = SEALED_COLUMNS.map(({ table, column, where = sql`TRUE` }) =>
    database.read(sql`SELECT ${raw(column)} AS sealed FROM ${raw(table)} WHERE ${where}`),
  );
  return (await Promise.all(reads)).flat().filter(({ sealed }) => !/^[1-9]r?\./.test(sealed));
}

/** A server in step 1 of a rotation. `leaked` is what the old secret and a backup of this moment give. */
async function readyToRotate(skills, options) {
  const store = await newStore(options.kind);
  const leaked = (await open({ config: store })).secret;
  const next = newSecret();
  const server = await host(skills, { ...options, ...store, secret: `${next}, ${store.secret}\n` });
  return { server, leaked, next, old: store.secret };
}

describe.each(STORES)("a rotation of the secret on %s", (kind) => {
  test("keeps a once, a repeated send, an approval, a callback, a credential, a webhook and a file", async () => {
    const [paid, urls, receiver] = [[], new Set(), await sink()];
    const pay = paying((order, task) => task.effect("pay", { once: order, run: () => paid.push(order) }));
    const wait = writing(async (_, task) => {
      const token = await task.credential("crm", { resource: "https://crm.example.com" });
      const callback = await task.callback("done");
      urls.add(callback.url);
      await task.artifact("file", new File([LARGE], "old.txt"));
      await task.ask("more", "More?");
      return `${token.length} ${(await callback.wait()).word}`;
    });
    const { server, next, old } = await readyToRotate({ pay, wait }, { kind, egress: { allow: [receiver.url] } });
    const [owner, operator] = [await server.as(OWNER), await server.as(OPERATOR)];
    const approve = ({ metadata }) =>
      operator.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/approve`);
    const first = await owner.send({ skill: "pay", text: "order-1", messageId: "first" });
    await approve(first);
    await owner.until(first.id, "COMPLETED");
    const second = await owner.send({ skill: "pay", text: "order-2" });
    const waiting = await owner.send({ skill: "wait" }, hooked({ url: receiver.url }));
    await owner.call("POST", waiting.metadata.legate.credential.url, { credential: "0123456789" });
    await owner.until(waiting.id, "INPUT_REQUIRED");
    const { key } = await operator.call("POST", "/_legate/keys", { agent: "keyed" });
    const jwks = await jwksOf(server);

    const runs = [await commandsOn(server)("keys", "rotate", "secret", "--json")];
    runs.push(await commandsOn(server)("keys", "rotate", "secret", "--json"));
    expect(runs.map(({ lines }) => lines[0]?.changed)).toEqual([true, false]);
    expect(await underFirstKey(await open(server))).toEqual([]);
    await expect(open(withSecret(server, old))).rejects.toMatchObject(WRONG);

    for (const restarted of [false, true]) {
      if (restarted) {
        server.config.secret = next;
        await server.restart();
      }
      expect((await restCaller(() => server.url, key).call("GET", "/_legate/me")).caller.agent).toBe("keyed");
      expect((await owner.send({ skill: "pay", text: "order-1", messageId: "first" })).id).toBe(first.id);
      const { artifacts } = await owner.get(waiting.id);
      expect(await (await owner.request("GET", artifacts[0].parts[0].url)).text()).toBe(LARGE);
    }
    const again = await owner.send({ skill: "pay", text: "order-1" });
    expect(again.status.state).toMatch(/REJECTED|FAILED/);
    await approve(second);
    await owner.until(second.id, "COMPLETED");
    expect(paid).toEqual(["order-1", "order-2"]);

    await owner.start({ taskId: waiting.id, text: "yes" });
    await owner.call("POST", new URL([...urls][0]).pathname, { word: "posted" });
    const done = await owner.until(waiting.id, "COMPLETED");
    expect(textOf(done.artifacts.at(-1))).toBe("10 posted");
    expect(new Set([...urls].map((url) => new URL(url).pathname)).size).toBe(1);
    await vi.waitFor(() => expect(JSON.stringify(receiver.words())).toContain("COMPLETED"));
    expect(await jwksOf(server)).toEqual(jwks);
    expect((await verifyAudit(await vaultOf(server))).problems).toEqual([]);
  });

  test("leaves the old secret with an old backup nothing that a running node seals or proves later", async () => {
    const urls = [];
    const keep = writing(async (_, task) => {
      await task.artifact("file", new File([LARGE], "new.txt"));
      urls.push((await task.callback("done")).url);
    });
    const { server, leaked } = await readyToRotate({ keep }, { kind });
    const cookie = leaked.perishable.seal("session", "cookie");
    await rotate(await open(server));
    const now = await open(server);
    expect(() => now.secret.perishable.open(cookie, "cookie")).toThrow();

    const operator = await server.as(OPERATOR);
    await operator.call("POST", "/_legate/keys", { agent: "keyed" });
    await operator.send();
    const [apiKey] = await now.database.read(sql`SELECT * FROM api_keys`);
    const [file] = await now.database.read(sql`SELECT * FROM files`);
    const read = (secret) => collect(openBlobs(now.config, { ...now, secret }).get(file));
    for (const [sealed, context] of [
      [apiKey.sealed, `api-key development ${apiKey.hash}`],
      [file.labels, file.id],
    ]) {
      expect(now.secret.open(sealed, context)).toMatch(/keyed|new.txt/);
      expect(() => leaked.open(sealed.replace("1.", ""), context)).toThrow(/value was modified/);
    }
    expect((await read(now.secret)).join("")).toBe(LARGE);
    await expect(read(leaked)).rejects.toMatchObject({ code: "BLOB_DAMAGED" });

    setClock(Date.now() + 6 * 60_000);
    const { id } = await (await server.as()).send();
    expect(urls[1]).toContain(createSlotToken(now.secret, id, slots.callback("done")));
    const forged = `/_legate/callbacks/${createSlotToken(leaked, id, slots.callback("done"))}`;
    expect(urls[1]).not.toContain(forged);
  });

  test("stops trusting keys, audit blocks and anchors that are made with the old root key", async () => {
    const config = await newStore(kind);
    const before = await open({ config });
    await before.commits.commit([], [{ action: "early" }]);
    await dropAuditBlocks(before, Date.now() + 1);
    const both = withSecret({ config }, `${newSecret()},${config.secret}`);
    expect((await commandsOn(both)("keys", "rotate", "secret")).code).toBe(0);
    const now = await open(both);
    expect((await verifyAudit(now)).problems).toEqual([]);
    const erasure = newErasure(now.secret, { kind: "tenant", tenant: "acme" });
    expect(signErasure(now.secret, erasure)).toEqual(signErasure(before.secret, erasure));

    // A process that missed the rotation stores nothing.
    await expect(new StoredKeys(before).create(GRANT)).rejects.toThrow(/secret has been rotated/);

    setClock(Date.now() + 6 * 60_000);
    const commits = new GroupCommit(now.database, new AuditChain(before.secret));
    const { id } = await new StoredKeys({ ...now, secret: before.secret, commits }).create(GRANT);
    const anchor = { chain: "dropped", number: 9, mac: "" };
    const seal = anchorMac(before.secret.current, anchor);
    await now.commits.commit([{ query: sql`INSERT INTO audit_anchors VALUES ('dropped', 9, '', ${seal})` }]);
    expect((await verifyAudit(now)).problems).toEqual([
      expect.stringMatching(/forged/),
      expect.stringMatching(/edited/),
    ]);
    await expect(new StoredKeys(now).get(id)).rejects.toThrow(/before the secret was rotated/);

    // Nor does the next rotation make the forged key a trusted one.
    const later = await open(withSecret(both, `${newSecret()},${both.config.secret}`));
    await rotate(later);
    await expect(new StoredKeys(later).get(id)).rejects.toThrow(/before the secret was rotated/);
  });

  test("is finished by another run after a crash around any of its commits", async () => {
    const config = await newStore(kind);
    const keys = new StoredKeys(await open({ config }));
    await Promise.all(Array.from({ length: 101 }, () => keys.create(GRANT)));
    let [current, crashes] = [config.secret, 0];
    for (let finished = false; !finished; crashes++) {
      const next = newSecret();
      const both = withSecret({ config }, `${next},${current}`);
      // Each commit has two points: before it and after it.
      let points = crashes;
      const crashing = (database) => ({
        ...database,
        async commit(batch) {
          if (points-- <= 0) throw new Error("Crashed");
          const refusals = await database.commit(batch);
          if (points-- <= 0) throw new Error("Crashed");
          return refusals;
        },
      });
      const crashed = await open(both, crashing);
      finished = await rotate(crashed).then(Boolean, (error) => void expect(error.message).toBe("Crashed"));
      const after = await open(both);
      expect(await new StoredKeys(after).list()).toHaveLength(101);
      await rotate(after);
      expect(after.rootKeys.roots.filter(({ retiredAt }) => !retiredAt)).toHaveLength(1);
      expect(await new StoredKeys(after).list()).toHaveLength(101);
      await Promise.all([crashed.close(), after.close()]);
      current = next;
    }
    expect(crashes).toBe(11);
  });

  test("changes nothing while a node lacks the new secret", async () => {
    const server = await host({ echo: skill({ description: "Echo", effect: "read", run: (text) => text }) }, { kind });
    await expect(rotate(await open(server))).rejects.toThrow(/First set LEGATE_SECRET to NEW,OLD/);
    const both = withSecret(server, `${newSecret()},${server.config.secret}`);
    await expect(rotate(await open(both))).rejects.toThrow(/does not have the new secret/);
    expect((await open(server)).secret.generation).toBe(0);
    expect((await (await server.as()).send()).status.state).toBe("TASK_STATE_COMPLETED");
  });

  test("leaves a store of format 9 whole", async () => {
    const stem = fileURLToPath(new URL(`../store/formats/samples/${kind}-9`, import.meta.url));
    const { madeAt, secret, tasks, contents } = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
    const { create, load, extension } = FORMATS[kind];
    const [store, next, ran] = [await create(), newSecret(), []];
    await load(store, `${stem}.${extension}`);
    setClock(madeAt + 1000);
    const deployment = await open({ config: { store, secret: `${next},${secret}` } });
    await rotate(deployment);
    expect(await underFirstKey(deployment)).toEqual([]);

    const server = await host(sampleAgent(ran), { store, secret: next });
    expect(await contentsOf(server, tasks)).toMatchObject(withUnknownEffect(contents));
    const [owner, operator] = [await server.as(OWNER), await server.as(OPERATOR)];
    expect((await owner.send({ skill: "pay", messageId: "pay" })).id).toBe(tasks.pay);
    await operator.call("POST", `/_legate/approvals/${contents.approvals.approvals[0].id}/approve`);
    await owner.until(tasks.pay, "COMPLETED");
    expect([ran, (await verifyAudit(deployment)).problems]).toEqual([["pay"], []]);
  });
});

test("a rotation beside two busy nodes fails no request", async () => {
  const use = writing(
    async (_, task) => (await task.credential("crm", { resource: "https://crm.example.com" })).length,
  );
  const { server } = await readyToRotate({ use }, { kind: "postgres", publicUrl: "https://agent.example.com" });
  const other = await host({ use }, { ...server.config, issuer: server.issuer, cluster: { poll: 700 } });
  const operator = await server.as(OPERATOR);
  let rotating = true;
  const rotation = rotate(await open(server)).finally(() => (rotating = false));
  do {
    const { key } = await operator.call("POST", "/_legate/keys", { agent: "keyed" });
    const [here, there] = [server, other].map((node) => restCaller(() => node.url, key));
    const { id, metadata } = await there.send();
    await here.call("POST", new URL(metadata.legate.credential.url).pathname, { credential: "0123456789" });
    await there.until(id, "COMPLETED");
  } while (rotating);
  await rotation;
  expect(await underFirstKey(await open(server))).toEqual([]);
});

test("every column of sealed values is sealed again", async () => {
  const { database } = await open({ config: await newStore() });
  const tables = await database.read(
    sql`SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'sealed'`,
  );
  expect(tables).not.toEqual([]);
  expect(SEALED_COLUMNS.map(({ table }) => table)).toEqual(expect.arrayContaining(tables.map(({ name }) => name)));
});

test("the secret opens nothing without the store's own row", async () => {
  const config = await newStore();
  const { secret } = await vaultOf({ config });
  expect(() => Key.parse(config.secret).open(secret.seal("token", "row"), "row")).toThrow();
  expect(() => Key.parse(config.secret).open(secret.perishable.seal("token", "row"), "row")).toThrow();
});

test("a list in the wrong order is not taken for a rotation", async () => {
  const config = await newStore();
  await vaultOf({ config });
  const swapped = withSecret({ config }, `${config.secret},${newSecret()}`);
  expect((await commandsOn(swapped)("keys", "rotate", "secret")).stdout).toMatch(/Nothing was changed/);
});

test("a backup with its secret opens, whether it was made just before a rotation or just after", async () => {
  const config = await newStore();
  const sealed = (await vaultOf({ config })).secret.seal("token", "row");
  const run = commandsOn(withSecret({ config }, `${newSecret()},${config.secret}`));
  const folders = ["before", "after"].map((name) => join(scratchFolder(), name));
  await run("backup", "--with-secret", folders[0]);
  await run("keys", "rotate", "secret");
  await run("backup", "--with-secret", folders[1]);
  for (const folder of folders) {
    const { secret } = await vaultOf({ config: { store: `sqlite:${join(folder, basename(config.store))}` } });
    expect(secret.open(sealed, "row")).toBe("token");
  }
});

describe("a secret in a file", () => {
  async function inFile() {
    const owner = { config: { store: (await newStore()).store } };
    const vault = await vaultOf(owner);
    const file = join(dirname(owner.config.store.slice("sqlite:".length)), "secret");
    const sealed = vault.secret.seal("token", "row");
    const expectWhole = async () => expect((await vaultOf(owner)).secret.open(sealed, "row")).toBe("token");
    return { owner, file, old: readFileSync(file, "utf8"), expectWhole };
  }

  test("is replaced by the command alone, beside a running server", async () => {
    const { owner, file, old, expectWhole } = await inFile();
    const server = await host(sampleAgent(), owner.config);
    const operator = await server.as(OPERATOR);
    const { key } = await operator.call("POST", "/_legate/keys", { agent: "keyed" });
    expect((await commandsOn(owner)("keys", "rotate", "secret")).code).toBe(0);
    await operator.call("POST", "/_legate/keys", { agent: "later" });
    expect((await restCaller(() => server.url, key).call("GET", "/_legate/me")).caller.agent).toBe("keyed");
    expect(await underFirstKey(await open(owner))).toEqual([]);
    expect(existsSync(`${file}.next`)).toBe(false);
    await expectWhole();
    await expect(vaultOf(withSecret(owner, old))).rejects.toMatchObject(WRONG);
  });

  test("is kept when it is replaced, for the backups and other stores that it still locks", async () => {
    const { owner, file } = await inFile();
    const neighbour = { config: { store: `sqlite:${join(dirname(file), "other.db")}` } };
    const { secret } = await vaultOf(neighbour);
    await commandsOn(owner)("keys", "rotate", "secret");
    const kept = readFileSync(`${file}.${secret.fingerprint}.old`, "utf8");
    expect((await vaultOf(withSecret(neighbour, kept))).secret.keys("files")).toEqual(secret.keys("files"));
  });

  test.each(["before", "after"])("survives a crash %s the rotation's commit", async (when) => {
    const { owner, file, old, expectWhole } = await inFile();
    const deployment = await open(owner);
    async function commit(changes, audit) {
      if (!audit) return deployment.commits.commit(changes);
      if (when === "after") await deployment.commits.commit(changes, audit);
      throw new Error("Crashed");
    }
    await expect(rotate({ ...deployment, commits: { commit } })).rejects.toThrow("Crashed");
    await expectWhole();
    expect(readFileSync(file, "utf8") === old).toBe(when === "before");
    await rotate(await open(owner));
    await expectWhole();
    expect(readFileSync(file, "utf8")).not.toBe(old);
  });

  test("survives several rotations at once", async () => {
    const { owner, expectWhole } = await inFile();
    const commands = [await open(owner), await open(owner), await open(owner)];
    const outcomes = await Promise.allSettled(commands.map(rotate));
    expect(outcomes.map(({ status }) => status)).toContain("fulfilled");
    await expectWhole();
  });
});
