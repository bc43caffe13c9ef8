import { expect, onTestFinished, test, vi } from "vitest";
import { createSweeper } from "../../src/gate/identity/sweep.js";
import { ReplayStore } from "../../src/store/replays.js";
import { vaultOf } from "../support/gate.js";
import { advance } from "../support/identity.js";
import { newStore, STORES } from "../support/stores.js";

const HOURS = 3 * 3_600_000;

test.each(STORES)("on %s, a clock that is hours ahead makes no node forget a live signature", async (kind) => {
  const vault = await vaultOf({ config: await newStore(kind) });
  const replays = new ReplayStore(vault);
  const start = () => createSweeper(vault.database, (now) => replays.sweep(now));
  const claim = (key, life) => replays.claim(key, vi.getRealSystemTime() + life);
  const running = start();
  await Promise.all([claim("live", 60_000), claim("old", -1000)]);

  // A node that saw the jump trusts no clock for a while, since the store's may be the same one.
  advance(HOURS);
  await running();
  expect([await claim("live", 60_000), await claim("old", -1000)]).toEqual([false, false]);
  await start()();
  expect([await claim("live", 60_000), await claim("old", -1000)]).toEqual([false, true]);

  const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 7 * 60_000);
  onTestFinished(() => later.mockRestore());
  await running();
  expect([await claim("live", 60_000), await claim("old", -1000)]).toEqual([false, true]);
});
