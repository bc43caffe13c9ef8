import fc from "fast-check";
import { ClientError } from "legate/client";
import { expect } from "vitest";
import { edited, oddValue, spoiled } from "../support/fuzz.js";

/** JSON that throws when it is turned into a string or a number. */
const unprintable = fc.constantFrom({ toString: 0, valueOf: 0 }, [{ toString: 0, valueOf: 0 }]);

/** One of the samples with one member replaced, as it would come out of a JSON parser. */
export const spoiledJson = (...samples) =>
  fc
    .oneof(...samples.map((sample) => spoiled(sample, fc.oneof({ arbitrary: oddValue, weight: 6 }, unprintable))))
    .map((value) => JSON.parse(JSON.stringify(value)));

/** The text of a spoiled sample, or a sample's text with a stretch replaced. */
export const spoiledText = (...samples) =>
  fc.oneof(
    { arbitrary: spoiledJson(...samples).map((value) => JSON.stringify(value)), weight: 4 },
    fc.oneof(...samples.map((sample) => edited(JSON.stringify(sample)))),
  );

/** Checks a property, and gives the set of what `attempt` returned. FUZZ_SEED and FUZZ_SCALE make a longer search. */
export async function outcomes(inputs, runs, attempt) {
  const { FUZZ_SEED = 1, FUZZ_SCALE = 1 } = process.env;
  const seen = new Set();
  const property = fc.asyncProperty(inputs, async (input) => void seen.add(await attempt(input)));
  const numRuns = runs * Number(FUZZ_SCALE);
  await fc.assert(property, { seed: Number(FUZZ_SEED), numRuns, timeout: 10_000, endOnFailure: true });
  return [...seen];
}

/** What the engine says of code that met a value it did not expect. */
export const ACCIDENT = /Cannot (read|convert|destructure|use 'in')|is not (a function|iterable)|call stack/;

/** Gives "OK", or the code of a ClientError that fits `shape`. */
export const codeOf = (work, shape = {}) =>
  work.then(
    () => "OK",
    (error) => {
      expect(error).toBeInstanceOf(ClientError);
      expect(error.message).not.toMatch(ACCIDENT);
      expect(error).toMatchObject(shape);
      return error.code;
    },
  );
