import { describe, expect, test } from "vitest";
import { legate as command, project } from "../../support/command.js";
import { legate, rows } from "../../support/restore.js";
import { host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { operate, shop, withPausedTask } from "./support.js";

const conflict = (text) => ({ status: 409, message: expect.stringContaining(text) });

describe.each(STORES)("paused tasks in the operators' API on %s", (kind) => {
  const start = (agent) => host(agent, { kind, telemetry: { metrics: { public: true } } });

  test("are shown, filtered and counted within their tenant", async () => {
    const { server, operator, id, paused } = await withPausedTask(start);
    expect(paused).toMatchObject({
      reason: "diverged",
      call: expect.stringContaining("pay"),
      problem: expect.stringContaining("did not come back"),
      remedy: expect.stringContaining("Roll back"),
    });
    for (const query of ["paused=any", "paused=diverged", "paused=any&skill=order"])
      expect(await operator.ids(query)).toEqual([id]);
    for (const query of ["paused=version", "paused=any&skill=other", "uncompensated=true", "restored=true"])
      expect(await operator.ids(query)).toEqual([]);
    expect((await operator.get("overview")).flagged).toEqual({ diverged: 1 });
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    expect(metrics).toContain('legate_paused_tasks{agent="Test",reason="diverged"} 1\n');
    expect(metrics).toContain('legate_paused_tasks{agent="Test",reason="version"} 0\n');
    expect(metrics).toContain('legate_task_pauses_total{agent="Test",skill="order",reason="diverged"} 1\n');

    const stranger = await operate(server, { tenant: "globex" });
    expect(await stranger.ids("paused=any")).toEqual([]);
    expect((await stranger.get("overview")).flagged).toEqual({});
    const viewer = await operate(server, { scopes: ["legate.view"] });
    for (const action of ["resume", "abandon", "compensated"]) {
      await expect(stranger.post(id, action)).rejects.toMatchObject({ status: 404 });
      await expect(viewer.post(id, action)).rejects.toMatchObject({ status: 403 });
    }
  });

  test("pause again when resumed on the same code, and are flagged when abandoned with a refund owed", async () => {
    const { server, operator, done, id, waiting } = await withPausedTask(start);
    for (const action of ["resume", "abandon"]) {
      await expect(operator.post(waiting.id, action)).rejects.toMatchObject(conflict("not paused"));
      await expect(operator.post(id, action, { reason: "restored" })).rejects.toMatchObject(conflict("as diverged"));
    }
    expect((await operator.post(id, "resume")).paused).toBeUndefined();
    await operator.untilPaused(id);

    expect(await operator.post(id, "abandon")).toMatchObject({ outcome: "failed_after_effect", uncompensated: true });
    expect(await operator.ids("uncompensated=true")).toEqual([id]);
    expect((await operator.get("overview")).flagged).toEqual({ uncompensated: 1 });
    await expect(operator.post(id, "resume")).rejects.toMatchObject(conflict("has ended"));

    await operator.post(id, "compensated");
    await expect(operator.post(id, "compensated")).rejects.toMatchObject(conflict("has no outstanding compensation"));
    expect((await operator.summary(id)).uncompensated).toBeUndefined();
    expect(await rows(server.config.store, "SELECT * FROM flagged_tasks")).toEqual([]);
    expect(done).toEqual(["paid", "paid"]);
    const audit = JSON.stringify(await operator.get("audit"));
    for (const action of ["resume", "abandon", "compensated"]) expect(audit.split(`"task.${action}"`)).toHaveLength(2);
  });

  test("resuming a task that a restore marked, and that has not paused, clears the mark", async () => {
    const server = await host(shop([]), { kind });
    const [caller, operator] = [await server.as(), await operate(server)];
    const { id } = await caller.send();
    await server.close();
    await legate(server.config, "mark-restored");
    await server.restart();
    expect(await operator.summary(id)).toMatchObject({ restored: true });
    expect(await operator.ids("restored=true")).toEqual([id]);

    expect(await operator.post(id, "resume")).toMatchObject({ state: "TASK_STATE_INPUT_REQUIRED" });
    expect(await operator.ids("restored=true")).toEqual([]);
    expect((await caller.send({ taskId: id, text: "Home" })).status.state).toBe("TASK_STATE_COMPLETED");
  });
});

test("legate tasks lists paused tasks, and decides by id or by filter", async () => {
  const { server, operator, id } = await withPausedTask(host);
  const { token } = await server.as({ agent: "operator", scopes: ["legate.admin"] });
  const tasks = (...args) => command(project(), "tasks", ...args, "--url", server.url, "--token", token).ended;

  const [listed, unfiltered] = await Promise.all([tasks("list"), tasks("abandon")]);
  expect(JSON.parse(listed.stdout)).toMatchObject({ id, paused: { reason: "diverged" } });
  expect(unfiltered).toMatchObject({ code: 2, stderr: expect.stringContaining("Give a task's id, or a filter") });
  expect(await tasks("resume", id)).toMatchObject({ code: 0, stdout: `Resumed task ${id}.\n` });
  await operator.untilPaused(id);
  expect((await tasks("abandon", "--paused", "diverged")).stdout).toMatch(/^Abandoned .* owes a compensation.*\n$/);
  expect((await tasks("compensated", id)).code).toBe(0);
  expect(await operator.ids("uncompensated=true")).toEqual([]);
});
