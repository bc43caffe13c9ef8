import { afterEach, describe, expect, it, vi } from "vitest";
import { backoff } from "../../src/timing/backoff.js";
import { retry } from "../../src/timing/retry.js";

describe("retry", () => {
  const always = { when: () => true, delay: () => 0 };
  const fail = (retries) => Promise.reject(new Error(`failure ${retries}`));

  it("returns the first success, after one delay for each failure", async () => {
    const delay = vi.fn(() => 0);
    expect(await retry(async (retries) => (retries < 2 ? fail(retries) : "done"), { ...always, delay })).toBe("done");
    expect(delay.mock.calls).toEqual([[0], [1]]);
  });

  it.each([
    ["when", { when: (error) => error.message === "failure 0" }, "failure 1"],
    ["attempts", { attempts: 3 }, "failure 2"],
    ["until", { until: Date.now() }, "failure 0"],
    ["signal", { signal: AbortSignal.abort(), delay: () => 60_000 }, "failure 0"],
  ])("throws the last error once %s allows no further attempt", async (_, options, message) => {
    await expect(retry(fail, { ...always, ...options })).rejects.toThrow(message);
  });

  it("stops waiting when the signal aborts", async () => {
    const options = { ...always, delay: () => 60_000, signal: AbortSignal.timeout(5) };
    await expect(retry(fail, options)).rejects.toThrow("failure 0");
  });
});

describe("backoff", () => {
  afterEach(() => vi.restoreAllMocks());

  it("doubles up to the maximum", () => {
    expect([0, 1, 2, 2000].map(backoff({ base: 100, max: 300, jitter: [1, 1] }))).toEqual([100, 200, 300, 300]);
  });

  it("takes off up to half at random, unless it is given another range", () => {
    vi.spyOn(Math, "random").mockReturnValue(0.5);
    expect(backoff({ base: 100 })(0)).toBe(75);
    expect(backoff({ base: 100, jitter: [1, 1.5] })(0)).toBe(125);
  });
});
