import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";

/** Each answer has fresh links to files, so those are left out of comparisons. */
export const settled = (value) =>
  JSON.parse(JSON.stringify(value, (key, field) => (key === "url" || key === "expiresAt" ? undefined : field)));

const sorted = (_, field) =>
  field?.constructor === Object
    ? Object.fromEntries(Object.entries(field).sort(([a], [b]) => (a < b ? -1 : 1)))
    : field;

export const digestOf = (value) => hash("sha256", JSON.stringify(settled(value), sorted), "base64");

export function same(actual, expected, fault) {
  if (!isDeepStrictEqual(actual, expected))
    assert.fail(`${fault}: ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`);
}
