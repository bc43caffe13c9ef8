import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import sql from "sql-template-tag";
import { describe, expect, test } from "vitest";
import { DecisionLog } from "../../src/audit/decisions.js";
import { readAudit } from "../../src/audit/read.js";
import { verifyAudit } from "../../src/audit/verify.js";
import { A2AError } from "../../src/protocol/errors.js";
import { dropAuditBlocks } from "../../src/retention/audit.js";
import { BINDINGS, bearer, commandsOn, gated, vaultOf } from "../support/gate.js";
import { STORES } from "../support/stores.js";

const ADA = { user: "ada@example.com", act: { sub: "planner", act: { sub: "grace@example.com" } } };

describe.each(STORES)("the audit log on %s", (kind) => {
  /** A server that has done some work and stopped, with its store open. */
  async function used() {
    const server = await gated({ kind });
    const caller = await server.as(ADA);
    for (let send = 0; send < 4; send++) await caller.send({ skill: "echo" });
    await server.close();
    const vault = await vaultOf(server);
    const change = (...queries) => vault.commits.commit(queries.map((query) => ({ query })));
    return { server, vault, change };
  }

  test("has every refusal and change with its caller, and neither names nor payloads", async () => {
    const rules = [{ name: "no-ask", when: 'skill == "ask"', verdict: "deny" }];
    const server = await gated({ kind, policy: { rules }, audit: { reads: true } });
    const caller = await server.as(ADA);
    const admin = await server.as({ agent: "ops", scopes: ["legate.admin"] });
    const { id } = await caller.send({ skill: "echo", text: "a payload" });
    await caller.get(id);
    for (const binding of BINDINGS) await server.send(binding, bearer(caller.token), { skill: "ask" });
    await server.send("GRPC", bearer("wrong"));
    await expect(caller.send({ skill: "echo", parts: [{ text: "x", mediaType: "a/payload" }] })).rejects.toThrow(
      /payload/,
    );
    await admin.call("POST", "/_legate/controls", { kind: "caller", user: ADA.user });

    const named = { agent: "planner", user: ADA.user, chain: ["grace@example.com"] };
    const denial = {
      caller: named,
      detail: { rule: "no-ask" },
      decision: { verified: true, userAuthorized: true, allowed: false },
    };
    const { decisions } = await admin.call("GET", "/_legate/decisions?allowed=false");
    expect(decisions).toMatchObject([{ decision: { reason: "CONTENT_TYPE_NOT_SUPPORTED" } }, denial, denial, denial]);
    expect((await admin.call("GET", `/_legate/audit?task=${id}`)).entries).toMatchObject([
      { action: "a2a.task.get" },
      { action: "task.end" },
      { action: "a2a.message.send", caller: named, decision: { allowed: true } },
    ]);
    const foreign = await server.as({ tenant: "other", scopes: ["legate.view"] });
    expect((await foreign.call("GET", "/_legate/audit")).entries).toEqual([]);
    await expect((await server.as()).call("GET", "/_legate/audit")).rejects.toMatchObject({ status: 403 });

    const { lines } = await commandsOn(server)("audit", "export");
    expect(lines[0].action).toBe("signing-key.create");
    expect(lines).toContainEqual(expect.objectContaining({ decision: expect.objectContaining({ verified: false }) }));
    const stored = await (await vaultOf(server)).database.read(sql`SELECT records FROM audit_blocks`);
    expect(JSON.stringify(stored)).not.toMatch(/payload|ada@|grace@|planner/);
  });

  test.each([
    [
      "an edit",
      [sql`UPDATE audit_blocks SET records = replace(records, 'echo', 'ask') WHERE number = 2`],
      /block 2 was edited/,
    ],
    ["a removal", [sql`DELETE FROM audit_blocks WHERE number = 3`], /3 to 3 are missing/],
    ["a removed start", [sql`DELETE FROM audit_blocks WHERE number < 3`], /1 to 2 are missing/],
    [
      "a swap",
      [
        sql`UPDATE audit_blocks SET number = number + 100 WHERE number IN (2, 3)`,
        sql`UPDATE audit_blocks SET number = 105 - number WHERE number > 100`,
      ],
      /block 2 was edited or moved/,
    ],
    ["a changed name", [sql`UPDATE pseudonyms SET identity = replace(identity, 'ada', 'bob')`], /identity was edited/],
    [
      "a forged retention mark",
      [
        sql`INSERT INTO audit_anchors SELECT chain, number, mac, mac FROM audit_blocks WHERE number = 2`,
        sql`DELETE FROM audit_blocks WHERE number < 3`,
      ],
      /forged/,
    ],
  ])("verification finds %s", async (_, queries, problem) => {
    const { vault, change } = await used();
    expect((await verifyAudit(vault)).problems).toEqual([]);
    await change(...queries);
    expect((await verifyAudit(vault)).problems[0]).toMatch(problem);
  });

  test("a checkpoint shows a cut-off tail and a removed chain", async () => {
    const { server, vault, change } = await used();
    const legate = commandsOn(server);
    const { stdout } = await legate("audit", "checkpoint");
    const verify = (text = stdout) => {
      writeFileSync(join(legate.folder, "checkpoint"), text);
      return legate("audit", "verify", "--checkpoint", "checkpoint");
    };
    const { heads } = await verifyAudit(vault);
    expect(await verify(`\ufeff${stdout}\r\n`)).toMatchObject({ code: 0 });
    expect(await verify(stdout.replace(".ey", ".eY"))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/checkpoint was changed/),
    });
    await change(sql`DELETE FROM audit_blocks WHERE number > 4`);
    expect(await verify()).toMatchObject({ code: 1, stderr: expect.stringMatching(/cut off at block 4/) });
    await change(sql`DELETE FROM audit_blocks`);
    expect((await verifyAudit(vault, heads)).problems).toEqual([expect.stringMatching(/has been removed/)]);
  });

  test("a server's own log shows a cut-off tail, and the removal of a command's chain", async () => {
    const server = await gated({ kind });
    const legate = commandsOn(server);
    const vault = await vaultOf(server);
    await vault.commits.commit([], [{ action: "note" }]);
    await (await server.as(ADA)).send({ skill: "echo" });
    await server.restart();
    await (await server.as(ADA)).send({ skill: "echo" });
    await server.close();
    const quoting = JSON.stringify({ msg: '{"checkpoint":"ey.a.b"}' });
    const lines = [`${quoting}\n`, ...server.logs].map((line) => `node-1 | ${line}`);
    writeFileSync(join(legate.folder, "log"), lines.join(""));
    const verify = () => legate("audit", "verify", "--checkpoint", "log");
    expect(await verify()).toMatchObject({ code: 0 });

    const { chain, number } = (await verifyAudit(vault)).heads[0];
    const query = sql`DELETE FROM audit_blocks WHERE records LIKE '%"note"%' OR (chain = ${chain} AND number = ${number})`;
    await vault.commits.commit([{ query }]);
    expect(await verify()).toMatchObject({ code: 1, stderr: expect.stringMatching(/cut off.*has been removed/s) });
    writeFileSync(join(legate.folder, "log"), quoting);
    expect(await verify()).toMatchObject({ code: 1, stderr: expect.stringMatching(/has no checkpoint/) });
  });

  test("is whole although retention drops blocks while it is verified", async () => {
    const { vault } = await used();
    const { heads } = await verifyAudit(vault);
    for (const keepsSome of [true, false]) {
      await sleep(5);
      const before = Date.now();
      if (keepsSome) await vault.commits.commit([], [{ action: "note" }]);
      let reads = 0;
      async function read(query) {
        if (++reads === 2) await dropAuditBlocks(vault, before);
        return vault.database.read(query);
      }
      expect((await verifyAudit({ ...vault, database: { read } }, heads)).problems).toEqual([]);
    }
  });

  test("still verifies after an erasure and after retention, which keeps what was tampered with", async () => {
    const { server, vault, change } = await used();
    const { heads } = await verifyAudit(vault);
    await sleep(5);
    const between = Date.now();
    await server.restart();
    await (await server.as(ADA)).send({ skill: "echo" });
    await change(sql`DELETE FROM pseudonyms`);
    expect(JSON.stringify(await readAudit(vault.database, { order: "oldest" }))).not.toContain("example.com");
    expect(await dropAuditBlocks(vault, between)).toBe(heads[0].number);
    expect((await verifyAudit(vault, heads)).problems).toEqual([]);

    const [{ at }] = await vault.database.read(sql`SELECT max(at) AS at FROM audit_blocks`);
    await sleep(5);
    await (await server.as(ADA)).send({ skill: "echo" });
    expect(await dropAuditBlocks(vault, at + 1)).toBeGreaterThan(0);
    expect((await verifyAudit(vault, heads)).problems).toEqual([]);
    await change(sql`UPDATE audit_blocks SET at = 1`);
    await expect(dropAuditBlocks(vault, 2)).rejects.toThrow(/audit log has been modified/);
  });

  test("a flood of refusals is counted, and leaves room for others'", async () => {
    const vault = await vaultOf(await gated({ kind }));
    const log = new DecisionLog(vault.commits, expect.unreachable);
    const refusal = new A2AError("UNAUTHENTICATED", "No");
    for (let request = 0; request < 20_000; request++) log.refused(refusal, { action: "flood" });
    log.refused(refusal, {
      action: "other",
      by: { issuer: "i", owner: "o", caller: { tenant: "t", agent: "a", chain: [] } },
    });
    await log.summarize();
    const { entries } = await readAudit(vault.database, { order: "oldest" });
    const flood = entries.filter(({ action }) => action === "flood");
    expect(flood.length).toBeLessThan(210);
    expect(flood.reduce((total, { detail }) => total + (detail.count ?? 1), 0)).toBe(20_000);
    expect(entries.filter(({ action }) => action === "other")).toMatchObject([
      { detail: expect.not.objectContaining({ count: 1 }) },
    ]);
  });

  test("is read page by page, with each entry once", async () => {
    const server = await gated({ kind });
    const { commits } = await vaultOf(server);
    for (let n = 0; n < 120; n++) await commits.commit([], [{ action: "note", tenant: "acme", detail: { n } }]);
    const viewer = await server.as({ scopes: ["legate.view"] });
    const page = (before?) => viewer.call("GET", `/_legate/audit?action=note&pageToken=${before?.nextPageToken ?? ""}`);
    const pages = [await page()];
    while (pages.length < 3) pages.push(await page(pages.at(-1)));
    expect(pages.map(({ entries }) => entries.length)).toEqual([50, 50, 20]);
    expect(pages.flatMap(({ entries }) => entries.map(({ detail }) => detail.n)).reverse()).toEqual([
      ...Array(120).keys(),
    ]);
    expect(pages[2].nextPageToken).toBe("");
    await expect(viewer.call("GET", "/_legate/audit?pageToken=x")).rejects.toMatchObject({ status: 400 });
  });
});
