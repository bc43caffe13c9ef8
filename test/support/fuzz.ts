import fc from "fast-check";
import { skill } from "legate";
import { expect } from "vitest";
import { z } from "zod";
import { sink } from "./push.js";
import { host } from "./server.js";
import { ALL_BINDINGS } from "./wire.js";

/** For a longer search, set FUZZ_SEED and multiply the runs with FUZZ_SCALE. */
export const SEED = Number(process.env.FUZZ_SEED ?? 1);
export const SCALE = Number(process.env.FUZZ_SCALE ?? 1);

/** None of these is a URL, so no request can send the server anywhere. */
export const oddText = fc.oneof(
  fc.constantFrom("", " ", "\0", "a\0b", "\uFEFF", "'\"\\%_", "\r\n", "😀", "__proto__", "constructor", "toString"),
  fc.constantFrom("0", "-1", "1e400", "2147483648", "9007199254740991", "99999999999999999999", "NaN", "null", "true"),
  fc.constantFrom("0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999999Z", "\ud800", "x".repeat(3000)),
  fc.string({ unit: "binary" }),
);

export const oddValue = fc.oneof(
  { arbitrary: oddText, weight: 3 },
  fc.constantFrom(undefined, null, true, 0, -1, 0.5, 2 ** 31 - 1, 2 ** 31, 2 ** 53 - 1, 1e308, [], {}, [null], [[]]),
  fc.dictionary(oddText, fc.oneof(oddText, fc.jsonValue({ maxDepth: 2 })), { maxKeys: 2 }),
);

const pathsIn = (value) =>
  Object.entries(typeof value === "object" ? value : {}).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(inner).map((rest) => [key, ...rest]),
  ]);

/** A valid value with one member replaced, so that the odd value gets as far as the code that uses that member. */
export const spoiled = (valid, odd = oddValue) =>
  fc.tuple(fc.constantFrom(...pathsIn(valid)), odd).map(([path, value]) => {
    const copy = structuredClone(valid);
    path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)] = value;
    return copy;
  });

/** Valid text with a stretch of it replaced. */
export const edited = (valid: string, insert = oddText) =>
  fc
    .tuple(fc.nat(valid.length), fc.nat(4), insert)
    .map(([at, cut, text]) => valid.slice(0, at) + text + valid.slice(at + cut));

const skills = {
  echo: skill({ description: "Echo", effect: "read", run: (text) => text }),
  typed: skill({ description: "Typed", effect: "write", input: z.object({ n: z.int() }), run: ({ n }) => n }),
  ask: skill({ description: "Ask", effect: "read", run: (_, task) => task.ask("name", "Who?") }),
  pay: skill({ description: "Pay", effect: "external_write", run: () => "paid" }),
  login: skill({
    description: "Login",
    effect: "read",
    run: async (_, task) => void (await task.credential("bank", { resource: "bank" })),
  }),
  lose: skill({ description: "Lose", effect: "write", run: () => Promise.reject(new Error("Lost")) }),
};

/** A server with every binding, and a check that no input gets an internal error from it or stops it serving. */
export async function target(keys) {
  const receiver = await sink();
  const server = await host(skills, { ...ALL_BINDINGS, egress: { allow: [receiver.url] }, ...keys });
  const bystander = await server.as({ tenant: "other" });

  /** `attempt` gives the error's code, or nothing for a success. Gives the set of what it gave. */
  async function survives(inputs, attempt, runs) {
    const seen = new Set();
    const logged = server.logs.length;
    const faults = () => server.logs.slice(logged).filter((line) => JSON.parse(line).level >= 50);
    const property = fc.asyncProperty(inputs, async (input) => {
      const code = (await attempt(input)) ?? "OK";
      seen.add(code);
      expect(faults()).toEqual([]);
      expect(["INTERNAL_ERROR", "UNAVAILABLE"]).not.toContain(code);
    });
    await fc.assert(property, { seed: SEED, numRuns: runs * SCALE, timeout: 10_000, endOnFailure: true });
    expect((await bystander.send({ skill: "echo" })).status.state).toBe("TASK_STATE_COMPLETED");
    return seen;
  }

  return { server, receiver, survives };
}
