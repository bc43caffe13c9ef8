import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import sql from "sql-template-tag";
import { describe, expect, test } from "vitest";
import { verifyAudit } from "../../src/audit/verify.js";
import { StoredKeys } from "../../src/gate/identity/stored-keys.js";
import { rotateSecret } from "../../src/keys/root.js";
import { newSecret, Secret } from "../../src/keys/secret.js";
import { bearer, commandsOn, expectDone, gated, vaultOf } from "../gate/harness.js";
import { scratchFolder } from "../support/loopback.js";
import { newStore, STORES } from "../support/stores.js";

const WRONG = { code: "WRONG_SECRET" };
const withSecret = ({ config }, secret) => ({ config: { ...config, secret } });
const jwksOf = async ({ url }) => (await fetch(`${url}/.well-known/jwks.json`)).json();

describe.each(STORES)("the secret of a store on %s", (kind) => {
  test("is replaced beside a running node, and all that was sealed or proved still is", async () => {
    const server = await gated({ kind });
    const [old, next] = [server.config.secret, newSecret()];
    const before = await vaultOf(server);
    const { key } = await new StoredKeys(before).create({ tenant: "acme", agent: "billing", scopes: [] });
    const [jwks, cookie] = [await jwksOf(server), before.secret.perishable.seal("session", "cookie")];
    expect(await commandsOn(server)("keys", "rotate", "secret")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/NEW,OLD/),
    });

    const both = withSecret(server, `${next}, ${old}\n`);
    await vaultOf(both);
    for (let run = 0; run < 2; run++) expect((await commandsOn(both)("keys", "rotate", "secret")).code).toBe(0);
    expectDone(await server.send("JSONRPC", bearer(key)));
    await vaultOf(both);
    await expect(vaultOf(server)).rejects.toMatchObject(WRONG);

    server.config.secret = next;
    await server.restart();
    expectDone(await server.send("JSONRPC", bearer(key)));
    expect(await jwksOf(server)).toEqual(jwks);
    const after = await vaultOf(server);
    expect((await verifyAudit(after)).problems).toEqual([]);
    expect(() => after.secret.perishable.open(cookie, "cookie")).toThrow();
    expect(
      await after.database.read(sql`SELECT 1 FROM audit_blocks WHERE records LIKE '%secret.rotate%'`),
    ).toHaveLength(1);
  });

  test("opens nothing without the store's own row", async () => {
    const config = await newStore(kind);
    const { secret } = await vaultOf({ config });
    expect(() => Secret.parse(config.secret).open(secret.seal("token", "row"), "row")).toThrow();
    expect(() => Secret.parse(config.secret).open(secret.perishable.seal("token", "row"), "row")).toThrow();
  });

  test("is replaced where it is itself the root key, with a warning", async () => {
    const config = await newStore(kind);
    const old = Secret.parse(config.secret);
    const query = sql`UPDATE settings SET value = ${old.fingerprint} WHERE name = 'secret'`;
    await (await vaultOf({ config })).commits.commit([{ query }]);
    const next = newSecret();
    const { stdout } = await commandsOn(withSecret({ config }, `${next},${config.secret}`))("keys", "rotate", "secret");
    expect(stdout).toMatch(/old secret is also this store's root key/);
    expect((await vaultOf(withSecret({ config }, next))).secret.open(old.seal("token", "row"), "row")).toBe("token");
  });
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
    return { owner, vault, file, old: readFileSync(file, "utf8"), expectWhole };
  }

  test("is replaced by the command alone", async () => {
    const { owner, file, old, expectWhole } = await inFile();
    expect((await commandsOn(owner)("keys", "rotate", "secret")).code).toBe(0);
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
    expect((await vaultOf(withSecret(neighbour, kept))).secret.key("files")).toEqual(secret.key("files"));
  });

  test.each(["before", "after"])("survives a crash %s the rotation's commit", async (when) => {
    const { vault, file, old, expectWhole } = await inFile();
    async function commit(...write) {
      if (when === "after") await vault.commits.commit(...write);
      throw new Error("Crashed");
    }
    await expect(rotateSecret({ ...vault, commits: { commit } }, { file })).rejects.toThrow("Crashed");
    await expectWhole();
    expect(readFileSync(file, "utf8") === old).toBe(when === "before");
    await rotateSecret(vault, { file });
    await expectWhole();
    expect(readFileSync(file, "utf8")).not.toBe(old);
  });

  test("survives several rotations at once", async () => {
    const { vault, file, expectWhole } = await inFile();
    const outcomes = await Promise.allSettled([1, 2, 3].map(() => rotateSecret(vault, { file })));
    expect(outcomes.map(({ status }) => status)).toContain("fulfilled");
    await expectWhole();
  });
});
