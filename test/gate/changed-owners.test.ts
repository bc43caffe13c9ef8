// Before `cid` and `appid` were read, their tokens made the caller that a token with only `sub` makes.
import { describe, expect, test } from "vitest";
import { paying } from "../support/effects.js";
import { host } from "../support/server.js";

const pay = paying(async (_, task) => {
  await task.effect("pay", { args: {}, run: () => "paid" });
  return task.ask("receipt", "Where to?");
});

describe.each(["cid", "appid"])("a task that was stored before %s was read", (claim) => {
  async function upgraded() {
    const server = await host({ pay }, { approvals: { clients: ["portal"] } });
    const task = await (await server.as({ sub: "ada", client_id: undefined })).send();
    const as = (sub, app, scopes = []) => server.as({ sub, client_id: undefined, [claim]: app, scopes });
    const approve = async (sub) =>
      (await as(sub, "portal", ["legate.approve"])).call(
        "POST",
        `/_legate/approvals/${task.metadata.legate.approval.id}/approve`,
      );
    return { server, task, ada: await as("ada", "shop"), approve };
  }

  test("is reached and answered again with agentClaim: sub", async () => {
    const { server, task, ada, approve } = await upgraded();
    await expect(ada.get(task.id)).rejects.toMatchObject({ status: 404 });
    server.config.auth.issuers[0].agentClaim = "sub";
    await server.restart();
    await approve("bob");
    await ada.until(task.id, "INPUT_REQUIRED");
    expect((await ada.send({ text: "Home", taskId: task.id })).status.state).toBe("TASK_STATE_COMPLETED");
  });

  test("is approved without that setting too, by anyone but its person", async () => {
    const { task, approve } = await upgraded();
    await expect(approve("ada")).rejects.toMatchObject({ status: 403 });
    await expect(approve("bob")).resolves.toEqual({ taskId: task.id, votes: 1, approvers: 1 });
  });
});
