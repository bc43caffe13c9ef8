import sql from "sql-template-tag";
import { describe, expect, it, vi } from "vitest";
import { verifyAudit } from "../../src/audit/verify.js";
import { erase, planErasure } from "../../src/retention/erase.js";
import { collect } from "../support/rest.js";
import { blobCount, keeping, tablesWith } from "../support/retention.js";
import { STORES } from "../support/stores.js";

const SKILLS = ["echo", "reply", "steps", "ask", "file", "write", "review", "pay"];
const ALICE = { kind: "user", tenant: "acme", user: "alice-name" };
const alice = { tenant: "acme", sub: "alice-name", client_id: "app" };

const erasing = (deployment, subject) => erase(deployment, planErasure(deployment, subject));

async function useEverySkill(caller, text) {
  for (const skill of SKILLS) await caller.send({ skill, text, contextId: text });
}

describe.each(STORES)("an erasure on %s", (kind) => {
  it("leaves nothing of a user in any table or blob, and all of everyone else's", async () => {
    const { server, deployment, read } = await keeping({ kind });
    await useEverySkill(await server.as(alice), "alice-text");
    await (await server.as({ ...alice, client_id: "chat" })).send({ skill: "reply", text: "alice-text" });
    await (await server.as({ ...alice, client_id: "alice-name" })).send({ skill: "echo", text: "alice-text" });
    const delegated = await server.as({ ...alice, sub: "https://login.example.com#alice-name" });
    await delegated.send({ skill: "echo", text: "alice-text" });
    const [{ owner }] = await read("SELECT owner FROM tasks ORDER BY id LIMIT 1");
    const bob = await server.as({ ...alice, sub: "bob" });
    await useEverySkill(bob, "bob-text");
    const holding = await tablesWith(deployment, "bob-text");
    expect(holding).toEqual(["approvals", "journal", "replies", "task_log", "tasks"]);

    const { removed } = await erasing(deployment, ALICE);
    expect(removed).toEqual({ tasks: 9, unfinished: 2, unknown: 0, replies: 2, conversations: 0, pseudonyms: 4 });
    for (const text of ["alice", owner]) expect(await tablesWith(deployment, text)).toEqual([]);
    expect(await tablesWith(deployment, "bob-text")).toEqual(holding);
    expect(await blobCount(deployment)).toBe(1);
    expect((await bob.list()).totalSize).toBe(7);
    expect((await (await server.as(alice)).list()).totalSize).toBe(0);
    expect(await tablesWith(deployment, '"action":"erase"')).toEqual(["audit_blocks"]);
    expect((await verifyAudit({ ...deployment, environment: deployment.config.environment })).problems).toEqual([]);
  });

  it("stops a running task, ends its stream, frees its quota and gives a returning user a new pseudonym", async () => {
    const { server, deployment, ran, read } = await keeping({ kind, quotas: { caller: { running: 1 } } });
    const caller = await server.as(alice);
    const { id } = await caller.start({ skill: "hold" });
    const ended = collect(await caller.subscribe(id)).catch((error) => error);
    await expect(caller.send({ skill: "echo" })).rejects.toMatchObject({ status: 429 });
    const [before] = await read("SELECT pseudonym FROM pseudonyms");

    await erasing(deployment, ALICE);
    expect(await ended).toMatchObject({ reason: "TASK_NOT_FOUND" });
    expect(ran.aborted).toBe(1);
    expect(await tablesWith(deployment, id)).toEqual(["audit_blocks", "claims"]);
    await vi.waitFor(async () => {
      await caller.send({ skill: "echo" });
      expect(await read("SELECT pseudonym FROM pseudonyms")).toEqual([{ pseudonym: expect.any(String) }]);
    }, 5000);
    expect(await read("SELECT pseudonym FROM pseudonyms")).not.toContainEqual(before);
  });

  it("still refuses a retry of a write and a second once, and runs a read again", async () => {
    const { server, deployment, ran } = await keeping({ kind });
    const caller = await server.as(alice);
    const send = (skill) => caller.send({ skill, messageId: skill }, { headers: { "idempotency-key": skill } });
    const first = await send("echo");
    for (const skill of ["write", "reply"]) await send(skill);
    await caller.send({ skill: "pay" });

    await erasing(deployment, ALICE);
    await expect(send("write")).rejects.toThrow("no longer kept");
    await caller.send({ skill: "pay" });
    expect(ran).toMatchObject({ write: 1, paid: 1 });
    expect((await send("echo")).id).not.toBe(first.id);
    expect((await send("reply")).role).toBe("ROLE_AGENT");
  });

  it("takes one task, one issuer's user or one tenant, and no namesake elsewhere", async () => {
    const { server, deployment, read } = await keeping({ kind });
    const tasks = [];
    for (const claims of [alice, alice, { ...alice, sub: "bob" }, { ...alice, tenant: "other" }])
      tasks.push((await (await server.as(claims)).send({ skill: "echo" })).id);
    const left = async (subject) => {
      await erasing(deployment, subject);
      return (await read("SELECT id FROM tasks")).map(({ id }) => tasks.indexOf(id)).sort();
    };
    expect(await left({ kind: "task", task: tasks[0] })).toEqual([1, 2, 3]);
    expect(await left({ ...ALICE, issuer: "https://elsewhere.example" })).toEqual([1, 2, 3]);
    // The tasks themselves say whose they are.
    await deployment.commits.commit([{ query: sql`DELETE FROM pseudonyms` }]);
    expect(await left({ ...ALICE, issuer: server.issuer.config.issuer })).toEqual([2, 3]);
    expect(await left({ kind: "tenant", tenant: "acme" })).toEqual([3]);
    expect(await tablesWith(deployment, "acme")).toEqual(["audit_blocks"]);
  });
});
