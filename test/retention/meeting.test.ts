/** Where retention meets webhooks and files. */
import { setTimeout as sleep } from "node:timers/promises";
import sql from "sql-template-tag";
import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { erase, planErasure } from "../../src/retention/erase.js";
import { Sweeper } from "../../src/retention/sweeper.js";
import { beside, downloaded, follow, MiB, partOf, reading } from "../support/files.js";
import { eventually, hooked, sink } from "../support/push.js";
import { DAY, keeping } from "../support/retention.js";
import { host, latch } from "../support/server.js";
import { STORES } from "../support/stores.js";

const HOUR = DAY / 24;
const eraseTask = (deployment, task) => erase(deployment, planErasure(deployment, { kind: "task", task }));

it("an erasure breaks off a download that is open", async () => {
  const server = await host({ give: reading(() => new Uint8Array(48 * MiB)) });
  const caller = await server.as();
  const task = await caller.send();
  const response = await follow(caller, partOf(task).url);
  await eraseTask((await beside(server.config)).deployment, task.id);
  await sleep(1000);
  await expect(response.arrayBuffer().then(({ byteLength }) => byteLength)).rejects.toThrow("terminated");
});

describe.each(STORES)("on %s", (kind) => {
  it("no delivery starts after an erasure, although its event had been read", async () => {
    const erased = latch<number>();
    const receiver = await sink(({ event }) => (event.task ? 200 : erased));
    const keys = { kind, cluster: { lease: "1m", poll: 100 }, egress: { allow: [receiver.url] } };
    const { server, deployment } = await keeping(keys);
    const { id } = await (await server.as()).send({ skill: "echo" }, hooked({ url: receiver.url }));
    await eventually(() => expect(receiver.attempts).toHaveLength(2));
    await eraseTask(deployment, id);
    erased.open(200);
    await sleep(300);
    expect(receiver.attempts).toHaveLength(2);
  });

  it("a sweep holds a task and its files for a receiver that is down, for a day at most", async () => {
    const [back, never] = [await sink(() => 503), await sink(() => 503)];
    const { server, sweepAfter, read } = await keeping({
      kind,
      retention: { tasks: "1h", files: "1m" },
      push: { backoff: 20, maxBackoff: 50 },
      egress: { allow: [back.url, never.url] },
    });
    const caller = await server.as();
    await caller.send({ skill: "file" }, hooked({ url: back.url }));
    const { id } = await caller.send({ skill: "echo" }, hooked({ url: never.url }));
    await sweepAfter(2 * HOUR);
    back.answer = () => 200;
    await eventually(() => expect(back.words().at(-1)).toBe("COMPLETED"), 5000);
    await downloaded(caller, back.taken.at(-2).event.artifactUpdate.artifact.parts[0].url);
    await eventually(async () => {
      await sweepAfter(0);
      expect(await read("SELECT id FROM tasks")).toEqual([{ id }]);
    });
    await sweepAfter(DAY);
    expect(await read("SELECT id FROM tasks")).toEqual([]);
  });

  it("an agent that was renamed is swept by its own last periods", async () => {
    const retention = { tasks: "100d", tenants: { bank: { tasks: "forever" } } };
    const { server, deployment, clock, read, sweepAfter } = await keeping({ kind, retention });
    for (const tenant of ["shop", "bank"]) await (await server.as({ tenant })).send({ skill: "echo" });
    await sweepAfter(0);
    await server.close();
    const renamed = new Sweeper({ ...deployment, config: parseConfig({}) }, { agent: "Renamed", clock });
    const left = async (days) => {
      clock.advance(days * DAY);
      await deployment.commits.commit([{ query: sql`UPDATE sweeps SET free_at = 0` }]);
      await renamed.sweep();
      return (await read("SELECT tenant FROM tasks ORDER BY 1")).map(({ tenant }) => tenant);
    };
    expect([await left(99), await left(2), await left(9000)]).toEqual([["bank", "shop"], ["bank"], ["bank"]]);
  });
});
