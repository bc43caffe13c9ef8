import { once } from "node:events";
import { createServer } from "node:http";
import sql from "sql-template-tag";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { verifyAudit } from "../../src/audit/verify.js";
import { parseConfig } from "../../src/config/index.js";
import { openBlobs } from "../../src/deployment/blobs.js";
import { SweepLease } from "../../src/retention/lease.js";
import { sweepFiles } from "../../src/store/files.js";
import { blobCount, DAY, keeping, tablesWith } from "../support/retention.js";
import { STORES } from "../support/stores.js";

/** Tokens do not follow the test's clock, and waits must outlast it. */
const patient = { deadlines: { waiting: "5000d", drain: 100 } };
const idsOf = async (caller) => (await caller.list("?pageSize=100")).tasks.map(({ id }) => id).sort();

describe.each(STORES)("a sweep on %s", (kind) => {
  it("keeps a task that owes a compensation as long as an unknown one", async () => {
    const { server, sweepAfter } = await keeping({ kind, ...patient });
    const caller = await server.as();
    const { id } = await caller.send({ skill: "owe" });
    await sweepAfter(179 * DAY);
    expect(await idsOf(caller)).toEqual([id]);
    await sweepAfter(2 * DAY);
    expect(await idsOf(caller)).toEqual([]);
  });

  it("keeps finished tasks 30 days, unknown ones 180, and unfinished ones always", async () => {
    const { server, deployment, sweepAfter, count } = await keeping({ kind, ...patient });
    const caller = await server.as();
    const done = await Promise.all(
      Array.from({ length: 140 }, () => caller.send({ skill: "steps", text: "old-text" })),
    );
    await caller.send({ skill: "reply", text: "old-text" });
    const unknown = await caller.send({ skill: "crash" });
    const waiting = await caller.send({ skill: "ask" });

    await sweepAfter(6 * DAY);
    expect(await tablesWith(deployment, "old-text")).toEqual(["journal", "replies", "task_log"]);
    await sweepAfter(23 * DAY);
    expect(await tablesWith(deployment, "old-text")).toEqual(["replies", "task_log"]);
    expect((await caller.get(done[0].id)).artifacts).toEqual(done[0].artifacts);

    await sweepAfter(2 * DAY);
    expect(await tablesWith(deployment, "old-text")).toEqual([]);
    expect(await idsOf(caller)).toEqual([unknown.id, waiting.id].sort());
    expect((await caller.list()).totalSize).toBe(2);
    expect(await count("claims")).toBe(2);

    await sweepAfter(150 * DAY);
    expect(await idsOf(caller)).toEqual([waiting.id]);
    await sweepAfter(1000 * DAY);
    await caller.send({ taskId: waiting.id, text: "because" });
    await caller.until(waiting.id, "COMPLETED");
    await sweepAfter(29 * DAY);
    expect(await idsOf(caller)).toEqual([waiting.id]);
    await sweepAfter(2 * DAY);
    for (const table of ["tasks", "task_log", "task_counts", "claims", "tombstones"])
      expect(await count(table), table).toBe(0);
  });

  it("refuses a late retry of a write, and a second once, until their own periods end", async () => {
    const { server, sweepAfter, ran } = await keeping({ kind });
    const caller = await server.as();
    const write = () => caller.send({ skill: "write", messageId: "w" });
    const pay = () => caller.send({ skill: "pay", text: "order-1" });
    await write();
    await pay();

    for (const days of [31, 89]) {
      await sweepAfter(days * DAY);
      await expect(write()).rejects.toThrow("no longer kept");
    }
    await sweepAfter(2 * DAY);
    await write();
    await pay();
    expect(ran).toMatchObject({ write: 2, paid: 1 });
    await sweepAfter(310 * DAY);
    await pay();
    expect(ran.paid).toBe(2);
  });

  it("drops files and dead letters before their task", async () => {
    const receiver = createServer(({ url }, response) => response.writeHead(url === "/gone" ? 410 : 204).end());
    await once(receiver.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void receiver.close().closeAllConnections());
    const origin = `http://127.0.0.1:${receiver.address().port}`;
    const keys = { kind, retention: { files: "2d" }, egress: { allow: [origin] } };
    const { server, deployment, sweepAfter, count, read } = await keeping(keys);
    const caller = await server.as();
    const [{ id }] = await Promise.all(
      Object.entries({ gone: "file", fine: "echo" }).map(([path, skill]) =>
        caller.send({ skill }, { configuration: { taskPushNotificationConfig: { url: `${origin}/${path}` } } }),
      ),
    );
    await vi.waitFor(async () => expect(await count("webhooks WHERE dead_at IS NOT NULL")).toBe(1), 10_000);
    const blobs = openBlobs(deployment.config, deployment);
    const left = async (days) => {
      await sweepAfter(days * DAY);
      await sweepFiles(deployment, blobs);
      return [await blobCount(deployment), await count("webhooks"), await count("tasks")];
    };
    expect([await left(1), await left(2), await left(12)]).toEqual([
      [1, 2, 2],
      [0, 2, 2],
      [0, 1, 2],
    ]);
    const [{ record }] = await read(`SELECT record FROM tasks WHERE id = '${id}'`);
    expect(JSON.parse(record)).not.toHaveProperty("webhooks");
    expect(await left(16)).toEqual([0, 0, 0]);
    await blobs.close();
  });

  it("is run by one node at a time, and goes on from where the last one stopped", async () => {
    const { deployment } = await keeping({ kind });
    const [one, other] = [new SweepLease(deployment, "Other"), new SweepLease(deployment, "Other")];
    const taken = await Promise.all([one.acquire(DAY), other.acquire(DAY)]);
    expect(taken.filter(Boolean)).toEqual([{ after: "" }]);
    const [first, second] = taken[0] ? [one, other] : [other, one];
    await first.release({ walk: "claims", after: "k" });
    expect(await second.acquire(DAY)).toEqual({ walk: "claims", after: "k" });
    expect(await first.renew({ after: "" })).toBe(false);
    await second.release();
    expect(await first.acquire(DAY)).toBeUndefined();
    expect(await first.acquire(0)).toEqual({ after: "" });
  });
});

describe("retention", () => {
  it("takes the most specific period, and leaves another agent's tasks alone", async () => {
    const retention = {
      skills: { steps: { tasks: "2d" } },
      tenants: { bank: { tasks: "forever", skills: { write: { tasks: "1h" } } } },
    };
    const { server, deployment, sweepAfter, read } = await keeping({ retention });
    for (const tenant of ["shop", "bank"]) {
      const caller = await server.as({ tenant });
      for (const skill of ["echo", "steps", "write"]) await caller.send({ skill });
    }
    const { id } = await (await server.as({ tenant: "foreign" })).send({ skill: "echo" });
    await deployment.commits.commit([{ query: sql`UPDATE tasks SET agent = 'Other' WHERE id = ${id}` }]);
    const left = async (ms) => {
      await sweepAfter(ms);
      return (await read("SELECT tenant, skill FROM tasks ORDER BY 1, 2"))
        .map((row) => `${row.tenant}.${row.skill}`)
        .join(" ");
    };
    expect(await left(DAY)).toBe("bank.echo bank.steps foreign.echo shop.echo shop.steps shop.write");
    expect(await left(2 * DAY)).toBe("bank.echo bank.steps foreign.echo shop.echo shop.write");
    expect(await left(9000 * DAY)).toBe("bank.echo bank.steps foreign.echo");
  });

  it("is applied by a running server, which drops old audit blocks and leaves the rest verifying", async () => {
    const { server, deployment, clock, count } = await keeping({ retention: { every: 20 } });
    await (await server.as()).send({ skill: "echo" });
    clock.advance(401 * DAY);
    await vi.waitFor(async () => expect([await count("tasks"), await count("audit_anchors")]).toEqual([0, 1]), 10_000);
    await server.close();
    expect((await verifyAudit({ ...deployment, environment: deployment.config.environment })).problems).toEqual([]);
    expect(server.logs.filter((line) => JSON.parse(line).level >= 40)).toEqual([]);
  });

  it.each([30, 0, "30", "5s", "never", null])("refuses the period %j", (tasks) => {
    expect(() => parseConfig({ retention: { tasks } })).toThrow(/^retention\.tasks: must be/);
  });

  it("accepts its own parsed form", () => {
    const config = parseConfig({ retention: { tasks: "forever", tenants: { a: { skills: { b: { once: "9d" } } } } } });
    expect(parseConfig(config).retention).toEqual(config.retention);
  });
});
