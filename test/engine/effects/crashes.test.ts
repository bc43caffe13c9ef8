import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { startService } from "../../../examples/purchase/service.js";
import { createIssuer } from "../../support/issuer.js";
import { restCaller } from "../../support/rest.js";
import { latch } from "../../support/server.js";
import { newStore, STORES } from "../../support/stores.js";

const issuer = await createIssuer();
const buyer = await issuer.token({ scopes: ["purchases.make"] });
const operator = await issuer.token({ agent: "ops", scopes: ["legate.approve"] });

/** Takes a purchase on from wherever it stands, as a caller who lost its answer would. */
async function purchase(url, requisition) {
  const [caller, approver] = [restCaller(() => url, buyer), restCaller(() => url, operator)];
  const { id } = await caller.start({ messageId: requisition, data: { item: "keyboard", requisition } });
  for (let polls = 0; polls < 3000; polls++) {
    const { status, metadata } = await caller.get(id);
    const { outcome, approval } = metadata.legate;
    if (outcome) return metadata.legate;
    if (status.state === "TASK_STATE_INPUT_REQUIRED") await caller.start({ taskId: id, data: { offer: "north" } });
    else if (approval) await approver.call("POST", `/_legate/approvals/${approval.id}/approve`);
    else await sleep(20);
  }
  throw new Error(`${requisition} did not end`);
}

async function openLane(kind, recovery, when) {
  // Only where the agent relies on it does the service hide a second charge.
  const service = await startService({ deduplicate: recovery === "idempotent" });
  onTestFinished(service.close);
  const config = { ...(await newStore(kind)), listen: 0, auth: { issuers: [issuer.config] }, log: { level: "silent" } };
  const cluster = { lease: 400, poll: 50 };
  return { setup: { config: { ...config, cluster }, shop: service.url, recovery, when }, service, unknown: [] };
}

describe.each(STORES)("the purchase in a real process on %s", (kind) => {
  test("charges at most once and says what happened, whichever commit it is killed before or after", async () => {
    const lanes = [];
    for (const recovery of ["idempotent", "reconcile", "none"]) {
      for (const when of ["before", "after"]) lanes.push(await openLane(kind, recovery, when));
    }

    async function check(lane, url, requisition) {
      const charges = () => lane.service.charges.filter((charge) => charge.requisition === requisition);
      const { outcome, effects } = await purchase(url, requisition);
      const orders = lane.service.orders.filter((order) => order.charge === charges()[0]?.id);
      const counts = { charge: charges().length, order: orders.length };
      for (const [name, count] of Object.entries(counts)) {
        const status = effects.find((effect) => effect.name === name)?.status;
        expect({ happened: [1], unknown: [0, 1] }[status] ?? [0], `${name} of ${requisition}`).toContain(count);
      }
      if (outcome === "unknown") lane.unknown.push(`${counts.charge} charged, ${counts.order} ordered`);
      else expect({ outcome, ...counts }).toEqual({ outcome: "completed", charge: 1, order: 1 });
    }

    // Each process finishes the purchases that the last one was killed in, then starts the next ones.
    let commit = 0;
    for (let cutOff = true; cutOff; commit++) {
      const child = fork(
        new URL("purchase-process.js", import.meta.url),
        [JSON.stringify(lanes.map(({ setup }) => setup))],
        { execArgv: [] },
      );
      const ended = once(child, "exit");
      onTestFinished(() => void child.kill("SIGKILL"));
      const [{ urls }] = await once(child, "message");
      if (commit > 0) await Promise.all(lanes.map((lane, index) => check(lane, urls[index], `REQ-${commit}`)));

      child.send({ commit: commit + 1 });
      await once(child, "message");
      const stuck = lanes.map(() => latch<boolean>());
      child.on("message", (message) => stuck[message.stuck].open(true));
      const finished = (url) => purchase(url, `REQ-${commit + 1}`).then(() => sleep(100, false));
      cutOff = (await Promise.all(urls.map((url, index) => Promise.race([stuck[index], finished(url)])))).includes(
        true,
      );
      child.kill("SIGKILL");
      await ended;
    }

    expect(commit).toBeGreaterThan(12);
    expect(lanes.map(({ setup, unknown }) => [setup.recovery, setup.when, unknown])).toEqual([
      ["idempotent", "before", []],
      ["idempotent", "after", []],
      ["reconcile", "before", []],
      ["reconcile", "after", ["0 charged, 0 ordered", "1 charged, 0 ordered"]],
      ["none", "before", ["1 charged, 0 ordered"]],
      ["none", "after", ["0 charged, 0 ordered", "1 charged, 0 ordered"]],
    ]);
  }, 240_000);
});
