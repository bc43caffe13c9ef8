import { describe, expect, test, vi } from "vitest";
import { paying } from "../../support/effects.js";
import { host } from "../../support/server.js";
import { countStoreWork } from "../../support/store-work.js";
import { STORES } from "../../support/stores.js";

const COUNT = 30;

/** A task whose approvals are all open. */
async function waiting(kind) {
  const pay = paying(async (_, task) => {
    await Promise.all(Array.from({ length: COUNT }, (_, args) => task.effect(`pay ${args}`, { args, run() {} })));
  });
  const [decide, { seams, during }] = [vi.fn(() => true), countStoreWork()];
  const server = await host({ pay }, { kind, seams, approvals: { clients: ["portal"] }, policy: { decide } });
  const owner = await server.as();
  const approver = await server.as({ agent: "portal", user: "grace", scopes: ["legate.approve"] });
  const { id } = await owner.send();
  const list = async () => (await approver.call("GET", "/_legate/approvals")).approvals;
  const vote = (approval) => approver.call("POST", `/_legate/approvals/${approval.id}/approve`, { seen: 0 });
  /** Approves all but the last, each once the task waits again, and returns the last. */
  async function approveAllButOne() {
    const [last, ...others] = await list();
    for (const approval of others) {
      await vote(approval);
      await owner.until(id, "AUTH_REQUIRED");
    }
    return last;
  }
  return { decide, during, list, vote, approveAllButOne, completed: () => owner.until(id, "COMPLETED") };
}

describe.each(STORES)("a task with many open approvals on %s", (kind) => {
  test("asks policy about an effect before and after its own approval, and not after the others", async () => {
    const { decide, vote, approveAllButOne, completed } = await waiting(kind);
    await vote(await approveAllButOne());
    await completed();
    expect(decide.mock.calls.filter(([{ action }]) => action === "legate.effect")).toHaveLength(2 * COUNT);
  });

  test("takes a vote without reading the effects that have happened meanwhile", async () => {
    const { during, vote, approveAllButOne } = await waiting(kind);
    const last = await approveAllButOne();
    expect((await during(() => vote(last))).rowsRead).toBeLessThan(COUNT);
  });

  test("is read once for a page of its approvals", async () => {
    const { during, list } = await waiting(kind);
    const { charactersRead } = await during(list);
    expect(charactersRead).toBeLessThan(3 * JSON.stringify(await list()).length);
  });
});
