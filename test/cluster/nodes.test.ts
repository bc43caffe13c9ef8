import { skill } from "legate";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { TaskLog } from "../../src/store/task-log.js";
import { query } from "../support/postgres.js";
import { collect } from "../support/rest.js";
import { agentOf, host, latch } from "../support/server.js";
import { newSecret, POSTGRES } from "../support/stores.js";

const read = (run) => skill({ description: "Work", effect: "read", run });

/** Two nodes that do not poll within a test, so that whatever crosses between them came by signal. */
async function pair(skills, first = {}) {
  const cluster = { poll: "60s" };
  const a = await host(skills, { kind: "postgres", cluster, ...first });
  const { store, secret } = a.config;
  const b = await host(skills, { store, secret, cluster, issuer: a.issuer });
  return { a, b, onA: await a.as(), onB: await b.as() };
}

describe.skipIf(!POSTGRES)("nodes on one PostgreSQL", () => {
  it("stream a task as it runs on the other, and resume its stream", async () => {
    const gates = [latch(), latch()];
    const work = read(async (_, task) => {
      for (const [at, gate] of gates.entries()) {
        await gate;
        task.progress(`step ${at}`);
      }
    });
    const { onA, onB } = await pair({ work });
    const { id } = await onA.start();
    const seen = [];
    for await (const event of await onB.subscribe(id)) gates[seen.push(event) - 1]?.open();
    expect(seen.at(-1).statusUpdate.status.state).toBe("TASK_STATE_COMPLETED");
    expect((await collect(onA.subscribe(id, seen[1].id))).slice(1)).toEqual(seen.slice(2));
  });

  it("read the other's commit once for all the streams that follow its task", async () => {
    const { onA, onB } = await pair({ work: read((_, task) => task.ask("name", "Who?")) });
    const { id } = await onA.send();
    const streams = await Promise.all(Array.from({ length: 50 }, () => onB.subscribe(id)));
    const page = vi.spyOn(TaskLog.prototype, "eventPage");
    onTestFinished(() => page.mockRestore());
    await onA.send({ taskId: id });
    const [first, ...others] = await Promise.all(streams.map((stream) => collect(stream)));
    expect(first.at(-1).statusUpdate.status.state).toBe("TASK_STATE_COMPLETED");
    for (const events of others) expect(events).toEqual(first);
    expect(page.mock.calls.length).toBeLessThan(first.length);
  });

  it("cancel a handler that runs on the other", async () => {
    const [started, aborted] = [latch(), latch()];
    const work = read((_, task) => {
      task.signal.addEventListener("abort", () => aborted.open());
      started.open();
      return aborted;
    });
    const { onA, onB } = await pair({ work });
    const { id } = await onA.start();
    await started;
    await onB.cancel(id);
    await aborted;
    await onB.until(id, "CANCELED");
  });

  it("make one task of a send that is retried on both, and take one of two answers", async () => {
    let runs = 0;
    const work = read(async (_, task) => {
      await task.step("count", () => ++runs);
      return task.ask("name", "Who?");
    });
    const { onA, onB } = await pair({ work });
    const sends = await Promise.all([onA, onB, onA, onB].map((caller) => caller.send({ messageId: "same" })));
    const [{ id }] = sends;
    expect([runs, ...sends.map((task) => task.id)]).toEqual([1, id, id, id, id]);
    const answers = await Promise.allSettled([onA, onB].map((caller) => caller.send({ taskId: id, text: "Ada" })));
    expect(answers.map((answer) => answer.status).sort()).toEqual(["fulfilled", "rejected"]);
  });

  it("act once on an approval that is given to both", async () => {
    let paid = 0;
    const run = (_, task) => task.effect("pay", { args: null, run: () => ++paid });
    const { a, b, onA } = await pair({
      pay: skill({ description: "Pay", effect: "destructive", resumable: true, run }),
    });
    const { id, metadata } = await onA.send();
    const approvers = await Promise.all([a, b].map((node) => node.as({ agent: "ops", scopes: ["legate.approve"] })));
    const path = `/_legate/approvals/${metadata.legate.approval.id}/approve`;
    await Promise.allSettled(approvers.map((approver) => approver.call("POST", path)));
    await onA.until(id, "COMPLETED");
    expect(paid).toBe(1);
  });

  it("leave to the other what one has no room for", async () => {
    const hold = latch();
    const work = read((text) => (text === "hold" ? hold : text));
    const { onA } = await pair({ work }, { limits: { running: 1 } });
    await onA.start("hold");
    expect((await onA.send("next")).status.state).toBe("TASK_STATE_COMPLETED");
    hold.open();
  });

  it("keep waiting tasks for their own major version while the agent is rolled forward and back", async () => {
    const version = (number) =>
      agentOf({ work: read(async (_, task) => `${await task.ask("name", "Who?")} ${number}`) }, { version: number });
    const node = await host(version("1.0.0"), { kind: "postgres" });
    const caller = await node.as();
    const old = await caller.send();
    await node.restart(version("2.0.0"));
    const recent = await caller.send();
    await caller.start({ taskId: old.id, text: "old" });
    await node.restart(version("1.1.0"));
    expect((await caller.until(old.id, "COMPLETED")).artifacts[0].parts).toEqual([{ text: "old 1.1.0" }]);
    const { store, secret } = node.config;
    await host(version("2.0.0"), { store, secret, issuer: node.issuer });
    expect((await caller.send({ taskId: recent.id, text: "new" })).artifacts[0].parts).toEqual([{ text: "new 2.0.0" }]);
  });

  it("stop their runs and join again once they have been evicted", async () => {
    const signals = [];
    const work = read((_, task) => (signals.push(task.signal) === 1 ? latch() : "second run"));
    const node = await host({ work }, { kind: "postgres", cluster: { lease: "1s", poll: 100 } });
    const caller = await node.as();
    const { id } = await caller.start();
    await vi.waitFor(() => expect(signals).toHaveLength(1));
    await query(node.config.store, "DELETE FROM nodes");
    await caller.until(id, "COMPLETED");
    expect(signals[0].aborted).toBe(true);
  });

  it("refuse to start without the store's secret", async () => {
    const work = read(() => "done");
    const { store } = (await host({ work }, { kind: "postgres" })).config;
    await expect(host({ work }, { store })).rejects.toThrow(/LEGATE_SECRET/);
    await expect(host({ work }, { store, secret: newSecret() })).rejects.toMatchObject({ code: "WRONG_SECRET" });
  });
});
