import { skill } from "legate";
import { expect, onTestFinished, test, vi } from "vitest";
import { NodeLease } from "../../../src/engine/node-lease.js";
import { host, latch, movableClock } from "../../support/server.js";

test("a wait for the store before an attempt does not count towards settleAfter in the next run", async () => {
  const clock = movableClock();
  const stall = vi.spyOn(NodeLease.prototype, "confirm").mockImplementationOnce(async () => {
    clock.advance(61_000);
    return true;
  });
  onTestFinished(() => stall.mockRestore());
  const charge = vi.fn(() => "paid").mockImplementationOnce(() => latch());
  const run = (_, task) => task.effect("pay", { args: 5, run: charge, reconcile: () => null, settleAfter: 60_000 });
  const pay = skill({ description: "Pay", effect: "write", resumable: true, run });
  const server = await host({ pay }, { seams: { clock } });
  const caller = await server.as();
  await caller.start({ messageId: "pay" });
  await vi.waitFor(() => expect(charge).toHaveBeenCalled(), 15_000);
  await server.restart();
  const task = await caller.send({ messageId: "pay" });
  expect([task.metadata.legate.outcome, charge.mock.calls.length]).toEqual(["unknown", 1]);
});
