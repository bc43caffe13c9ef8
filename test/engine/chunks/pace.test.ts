import { expect, onTestFinished, test, vi } from "vitest";
import { Pace } from "../../../src/store/chunks/pace.js";

/** Returns a function that begins a row every 4 ms for a second, and tells how many tasks the last one took. */
function pacing() {
  let [now, utilization] = [1000, 0];
  const spies = [
    vi.spyOn(performance, "now").mockImplementation(() => now),
    vi.spyOn(performance, "eventLoopUtilization").mockImplementation(() => ({ utilization })),
  ];
  onTestFinished(() => spies.forEach((spy) => void spy.mockRestore()));
  const pace = new Pace();
  return ({ waiting, busy }) => {
    utilization = busy;
    let taken;
    for (const end = now + 1000; now < end; now += 4) taken = pace.beginRow(waiting);
    return taken;
  };
}

test("a row takes every waiting task, except while the node is overloaded", () => {
  const lastRow = pacing();
  expect(lastRow({ waiting: 2000, busy: 0.5 })).toBe(2000);
  expect(lastRow({ waiting: 2000, busy: 1 })).toBe(40);
  expect(lastRow({ waiting: 2000, busy: 0.5 })).toBe(2000);
});

test("an overloaded node makes a few tasks wait for nothing, and spreads many over 400 ms", () => {
  const lastRow = pacing();
  expect(lastRow({ waiting: 30, busy: 1 })).toBe(30);
  expect(lastRow({ waiting: 10_000, busy: 1 })).toBe(100);
});

test("an overloaded node puts at most 150 tasks in a row", () => {
  expect(pacing()({ waiting: 50_000, busy: 1 })).toBe(150);
});
