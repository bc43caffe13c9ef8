import { EffectRefused, skill } from "legate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { collect, textOf } from "../support/rest.js";
import { host } from "../support/server.js";
import { STORES } from "../support/stores.js";

describe.each(STORES)("a task's whole life on %s", (kind) => {
  test("streams, asks, survives a restart and repeats nothing", async () => {
    let loads = 0;
    const report = skill({
      description: "Report",
      effect: "read",
      async run(text, task) {
        task.progress("loading");
        const count = await task.step("load", () => ++loads);
        const intro = await task.stream("intro", async function* () {
          yield* [text, " world"];
        });
        const { days } = await task.ask("range", "How many days?", { schema: z.object({ days: z.int() }) });
        return { count, intro, days };
      },
    });
    const server = await host({ report }, { kind });
    const caller = await server.as();
    const first = await collect(caller.stream("hello"));
    expect(first.map((event) => event.id)).toEqual([1, 2, 3, 4, 5, 6, 7]);
    const { id } = first[0].task;

    await server.restart();
    const refused = await caller.send({ taskId: id, text: "many" });
    expect(textOf(refused.status.message)).toContain("did not fit");
    const done = await caller.send({ taskId: id, data: { days: 3 } });
    expect(done.artifacts.map((artifact) => artifact.parts)).toEqual([
      [{ text: "hello world" }],
      [{ data: { count: 1, intro: "hello world", days: 3 }, mediaType: "application/json" }],
    ]);
    const rest = await collect(caller.subscribe(id, 7));
    expect(rest.map((event) => event.id)).toEqual([undefined, 8, 9, 10, 11, 12]);
    expect(await caller.list()).toMatchObject({ totalSize: 1, tasks: [{ id }] });
  });

  test("waits for approval, acts once and compensates", async () => {
    const done = [];
    const buy = skill({
      description: "Buy",
      effect: "external_write",
      resumable: true,
      async run(_, task) {
        await task.effect("pay", {
          args: 5,
          run: (cents) => done.push(cents),
          compensate: (cents) => done.push(-cents),
        });
        await task.sleep("pause", 20);
        await task.effect("order", { args: null, run: () => Promise.reject(new EffectRefused("Out of stock")) });
      },
    });
    const server = await host({ buy }, { kind });
    const [caller, approver] = [await server.as(), await server.as({ agent: "ops", scopes: ["legate.approve"] })];
    const { id } = await caller.send();
    for (const effect of ["pay", "order"]) {
      const { approval } = (await caller.until(id, "AUTH_REQUIRED")).metadata.legate;
      expect((await approver.call("GET", "/_legate/approvals")).approvals).toMatchObject([{ id: approval.id, effect }]);
      await approver.call("POST", `/_legate/approvals/${approval.id}/approve`);
    }
    expect((await caller.until(id, "FAILED")).metadata.legate).toMatchObject({
      outcome: "failed_after_effect",
      effects: [
        { name: "pay", status: "happened", compensation: "done" },
        { name: "order", status: "not_happened" },
      ],
    });
    expect(done).toEqual([5, -5]);
  });
});
