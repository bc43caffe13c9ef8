import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import sql from "sql-template-tag";
import { describe, expect, test } from "vitest";
import { verifyAudit } from "../../src/audit/verify.js";
import { loadConfig } from "../../src/config/load.js";
import { generateApiKey, hashApiKey } from "../../src/gate/identity/api-keys.js";
import { erase, planErasure } from "../../src/retention/erase.js";
import { addControl } from "../../src/store/controls.js";
import { beside } from "../support/files.js";
import { commandsOn, eventually, gated, vaultOf } from "../support/gate.js";
import { scratchFolder } from "../support/loopback.js";
import { restCaller } from "../support/rest.js";
import { tablesWith } from "../support/retention.js";
import { STORES } from "../support/stores.js";

async function operated(options = {}) {
  const server = await gated(options);
  const admin = await server.as({ agent: "ops", user: "olga", scopes: ["legate.admin"] });
  const api = (method, path, body?) => admin.call(method, `/_legate/${path}`, body);
  return {
    server,
    api,
    block: (fields) => api("POST", "controls", { kind: "caller", ...fields }),
    revoke: (credential, fields = {}) => api("POST", "controls", { kind: "credential", credential, ...fields }),
    createKey: (agent, fields = {}) => api("POST", "keys", { agent, ...fields }),
    audit: async (query) => (await api("GET", `audit?${query}`)).entries,
    /** The HTTP status of a send with this key or token. */
    statusOf: (credential) =>
      restCaller(() => server.url, credential)
        .send({ skill: "echo" })
        .then(
          () => 200,
          ({ status }) => status,
        ),
  };
}

describe.each(STORES)("on %s", (kind) => {
  test("a revocation stops the key or token that was pasted, and no secret is stored", async () => {
    const configured = "a key of the operator's own making".replaceAll(" ", "-");
    const auth = { apiKeys: [{ hash: hashApiKey(configured), tenant: "acme", agent: "cron" }] };
    const { server, revoke, createKey, statusOf, api } = await operated({ kind, auth });
    const [whole, byId, byShortId, untouched] = await Promise.all(["a", "b", "c", "d"].map((name) => createKey(name)));
    const [seen, unseen] = await Promise.all([server.as({ jti: "seen-id" }), server.as({ jti: "unseen-id" })]);
    const long = await server.as({ scopes: Array.from({ length: 100 }, (_, n) => `scope.${n}`) });
    await seen.send({ skill: "echo" });

    for (const pasted of [` Bearer ${whole.key}\n`, byId.id, byShortId.id.slice(-8), configured, "seen-id"])
      expect(await revoke(pasted)).toMatchObject({ warnings: [], effect: expect.stringMatching(/of the agent/) });
    for (const pasted of ["unseen-id", long.token, "an-opaque-secret"])
      expect((await revoke(pasted)).warnings).toEqual([expect.stringContaining("has not seen")]);
    await expect(revoke(whole.key.slice(0, -1))).rejects.toThrow("There is no such API key");

    for (const credential of [whole.key, byId.key, byShortId.key, seen.token, unseen.token, long.token])
      expect(await statusOf(credential)).toBe(401);
    const withConfigured = fetch(`${server.url}/_legate/me`, { headers: { "x-api-key": configured } });
    expect([(await withConfigured).status, await statusOf(untouched.key)]).toEqual([401, 200]);
    const { deployment } = await beside(server.config);
    for (const secret of [whole.key.slice(0, -1), configured, long.token.split(".")[1], "an-opaque-secret"])
      expect(await tablesWith(deployment, secret)).toEqual([]);
    const stopped = (await api("GET", "keys")).apiKeys.filter((key) => key.stoppedByControl);
    expect(stopped.map(({ agent }) => agent).sort()).toEqual(["a", "b", "c"]);
  });

  test("a key or a key's id that format 9 stored as a revocation is hidden and takes effect", async () => {
    const { server, createKey, statusOf, api } = await operated({ kind });
    const [pasted, named] = [await createKey("a"), await createKey("b")];
    const foreign = generateApiKey();
    const { commits } = await vaultOf(server);
    const rows = [pasted.key, pasted.id, named.id, foreign, "some-jti"].map((credential) => ({
      query: sql`INSERT INTO controls VALUES (${crypto.randomUUID()}, 'acme', 'credential', ${JSON.stringify({ credential })}, 1)`,
    }));
    await commits.commit(rows);
    await server.restart();
    expect([await statusOf(pasted.key), await statusOf(named.key)]).toEqual([401, 401]);
    const shown = (await api("GET", "controls")).controls.map(({ credential }) => credential);
    expect(shown.sort()).toEqual([...[pasted.key, named.key, foreign].map(hashApiKey), "some-jti"].sort());
  });

  test("the audit log names what each action was done to, until the name is erased", async () => {
    const { server, block, createKey, revoke, api, audit } = await operated({ kind });
    const { id } = await block({ user: "scraper" });
    await api("DELETE", `controls/${id}`);
    const vault = await vaultOf(server);
    await addControl(vault, "*", { kind: "caller", agent: "chat", user: "scraper" });
    await addControl(vault, "globex", { kind: "caller", user: "scraper-two" });
    await revoke((await createKey("billing")).id);

    const byOlga = { caller: { user: "olga" }, target: { user: "scraper" } };
    expect(await audit("target=Scrap*")).toMatchObject([
      { action: "control.add", tenant: "*" },
      { action: "control.lift", ...byOlga },
      { action: "control.add", ...byOlga },
    ]);
    expect(await audit("target=billing&by=olga")).toMatchObject([{ action: "control.add" }, { action: "key.create" }]);
    const tomorrow = new Date(Date.now() + 86_400_000).toISOString();
    const queries = ["action=control", "action=control.*", "action=*LIFT", "by=nobody", `since=${tomorrow}`];
    const counts = [...queries, `until=${tomorrow}&action=key.*`, "until=2020-01-01"].map(audit);
    expect((await Promise.all(counts)).map(({ length }) => length)).toEqual([0, 4, 1, 0, 0, 1, 0]);

    const { deployment } = await beside(server.config);
    await erase(deployment, planErasure(deployment, { kind: "user", tenant: "acme", user: "scraper" }));
    expect(await tablesWith(deployment, '"scraper"')).toEqual([]);
    expect(await audit("target=scrap*")).toEqual([]);
    expect((await audit("action=control.lift"))[0].target).toEqual({});
    expect((await verifyAudit(vault)).problems).toEqual([]);
    await vault.commits.commit([
      { query: sql`UPDATE pseudonyms SET identity = replace(identity, '"credential":"', '"credential":"x')` },
    ]);
    expect((await verifyAudit(vault)).problems).toEqual([expect.stringContaining("identity was edited")]);
  });

  test("a refusal is on the first page of decisions, however much was allowed since", async () => {
    const { server, api, statusOf } = await operated({ kind, registry: { operators: ["acme"] } });
    await statusOf("wrong");
    await eventually(async () => expect((await api("GET", "decisions?allowed=false")).decisions).toHaveLength(1));
    const { commits, database } = await vaultOf(server);
    const records = JSON.stringify([{ action: "a2a.message.send", tenant: "acme" }]);
    const query = sql`INSERT INTO audit_blocks
      WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 6000)
      SELECT ${crypto.randomUUID()}, n, CAST(${Date.now() + 1} AS BIGINT), '', ${records} FROM numbers`;
    await commits.commit([{ query }]);
    expect(await api("GET", "decisions?allowed=false")).toMatchObject({
      decisions: [{ detail: { code: "UNAUTHENTICATED" } }],
      nextPageToken: "",
    });
    const other = await server.as({ tenant: "globex", scopes: ["legate.view"] });
    expect(await other.call("GET", "/_legate/decisions?allowed=false")).toMatchObject({ decisions: [] });

    const explain = kind === "sqlite" ? sql`EXPLAIN QUERY PLAN` : sql`EXPLAIN`;
    const plan = await database.read(sql`${explain} SELECT * FROM audit_blocks WHERE records LIKE '%allowed":false%'
      ORDER BY at DESC, chain DESC, number DESC LIMIT 100`);
    expect(JSON.stringify(plan)).toContain("audit_blocks_refused");
  });
});

test("a block corrects stray spaces, refuses a near miss or a lockout, and warns of a stranger", async () => {
  const { server, block, statusOf, api } = await operated();
  const { token } = await server.as({ agent: "intern" });
  await statusOf(token);
  await expect(block({ agent: "Intern" })).rejects.toThrow('but it has seen the agent "intern"');
  await expect(block({ user: "olga" })).rejects.toThrow(/lock you out.*legate gate lift/);
  await expect(block({ agent: " " })).rejects.toThrow("must not be blank");
  expect((await block({ agent: "intern", dryRun: true })).effect).toMatch(/^Requests from the agent "intern" are/);
  expect([await statusOf(token), (await api("GET", "controls")).controls]).toEqual([200, []]);

  // Being the target of a control does not count as having been seen.
  for (let round = 0; round < 2; round++)
    expect((await block({ agent: "stranger" })).warnings).toEqual([expect.stringContaining("may block nobody")]);
  expect(await block({ agent: "Intern", force: true })).toMatchObject({ agent: "Intern" });
  expect(await block({ agent: "intern " })).toMatchObject({ agent: "intern", warnings: [] });
  expect(await statusOf(token)).toBe(403);
});

test("revoking a key says which keys of its caller still work, and can revoke them too", async () => {
  const { api, createKey, statusOf } = await operated();
  const [old, other] = [await createKey("billing"), await createKey("shipping")];
  const next = await api("POST", `keys/${old.id}/rotate`, {});
  const { warnings } = await api("DELETE", `keys/${next.id}?dryRun=true`);
  expect(warnings).toEqual([expect.stringContaining(`${old.id} still works, until`)]);
  expect(await statusOf(next.key)).toBe(200);
  expect(await api("DELETE", `keys/${next.id}?all=true`)).toMatchObject({ warnings: [] });
  expect(await Promise.all([old, next, other].map(({ key }) => statusOf(key)))).toEqual([401, 401, 200]);
});

test("an expired key is rotated only with a new lifetime", async () => {
  const { api, createKey, statusOf } = await operated();
  const { id } = await createKey("billing", { expiresIn: 1 });
  await sleep(5);
  await expect(api("POST", `keys/${id}/rotate`, {})).rejects.toThrow("needs a new lifetime");
  expect(await api("POST", `keys/${id}/rotate`, { expiresIn: "1d", dryRun: true })).not.toHaveProperty("key");
  const { key, effect } = await api("POST", `keys/${id}/rotate`, { expiresIn: "1d" });
  expect([await statusOf(key), effect]).toEqual([200, expect.stringContaining("The old key no longer works")]);
});

test("the commands check and state the same things", async () => {
  const { server, createKey, statusOf, api } = await operated();
  const legate = commandsOn(server);
  const [leaked, old] = [await createKey("intern"), await createKey("billing")];
  const next = await api("POST", `keys/${old.id}/rotate`, {});
  const [nearMiss, skill, revoked, key] = await Promise.all([
    legate("gate", "block", "--agent", "Intern"),
    legate("gate", "switch-off", "refnud", "--dry-run"),
    legate("gate", "revoke", leaked.key),
    legate("keys", "revoke", next.id),
  ]);
  expect(nearMiss).toMatchObject({ code: 1, stderr: expect.stringMatching(/"intern".*give --force/) });
  expect(skill.stderr).toMatch(/warning: No recent task used the skill "refnud".*Nothing was changed/s);
  expect(revoked.stdout + revoked.stderr).not.toContain(leaked.key);
  expect(key.stderr).toContain(`${old.id} still works`);
  await eventually(async () => expect(await statusOf(leaked.key)).toBe(401));
  expect((await api("GET", "controls")).controls).toMatchObject([{ apiKey: leaked.id, holder: { agent: "intern" } }]);
  const { lines } = await legate("audit", "export", "--target", "intern", "--action", "control.*");
  expect(lines).toMatchObject([{ action: "control.add", tenant: "acme" }]);
  const foreign = await server.as({ tenant: "globex", scopes: ["legate.view"] });
  for (const path of ["audit", "controls"])
    expect(JSON.stringify(await foreign.call("GET", `/_legate/${path}`))).not.toContain("intern");
});

test("the first policy that is added to a running server's file is loaded", async () => {
  const file = join(scratchFolder(), "legate.yaml");
  const write = (policy) => writeFileSync(file, `audit: { reads: false }\n${policy}`);
  write("");
  const { server, statusOf } = await operated({ policy: (await loadConfig(file)).policy });
  const { token } = await server.as();
  const logged = (text) => eventually(() => expect(server.logs.join()).toContain(text));
  expect(await statusOf(token)).toBe(200);
  write("policy: { file: rules.yaml }");
  await logged("takes effect only at a restart");
  write('policy: { rules: [{ name: closed, when: "true", verdict: deny }] }');
  await eventually(async () => expect(await statusOf(token)).toBe(403));
});
