import { skill } from "legate";
import { expect, test } from "vitest";
import { advance } from "../support/identity.js";
import { host, latch } from "../support/server.js";

test("a clock that jumps forward wakes sleepers, and cuts off no running handler", async () => {
  const [held, asleep] = [latch(), latch()];
  const server = await host({
    charge: skill({ description: "Charge", effect: "write", run: () => held }),
    nap: skill({
      description: "Nap",
      effect: "read",
      run(_, task) {
        setTimeout(asleep.open, 100);
        return task.sleep("nap", 60_000);
      },
    }),
  });
  const caller = await server.as();
  const [charge, nap] = [await caller.start({ skill: "charge" }), await caller.start({ skill: "nap" })];
  await asleep;
  advance(30 * 60_000);
  await caller.until(nap.id, "COMPLETED");
  held.open();
  await caller.until(charge.id, "COMPLETED");
  expect((await caller.get(charge.id)).metadata.legate.outcome).toBe("completed");
});
