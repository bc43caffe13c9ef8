import { expect, it } from "vitest";
import { LargeText, toJsonText } from "../../src/protocol/large-text.js";

const MEGA = 1024 * 1024;

it("returns a string for a value with little long text", () => {
  const value = { short: Array(2000).fill("x".repeat(1000)), long: "y".repeat(MEGA / 2) };
  expect(toJsonText(value, "a,") === `a,${JSON.stringify(value)}`).toBe(true);
});

it.each([
  ["characters to escape", { text: 'a "b" \\ \n\0'.repeat(MEGA / 8) }],
  ["surrogate pairs at even and odd offsets", ["😀".repeat(MEGA / 2), `a${"😀".repeat(MEGA / 2)}`]],
  ["unpaired surrogates", ["\ud83d".repeat(MEGA), "\ude00".repeat(MEGA)]],
  ["many long strings among other values", Array(40).fill({ raw: "é".repeat(40_000), at: new Date(0), no: undefined })],
  ["nothing around it", "x".repeat(MEGA)],
])("writes large text with %s exactly as JSON.stringify does", (_, value) => {
  const expected = `first,${JSON.stringify(value)}`;
  const text = toJsonText(value, "first,");
  expect(text).toBeInstanceOf(LargeText);
  expect(`${text}` === expected).toBe(true);
  expect([text.length, text.byteLength]).toEqual([expected.length, Buffer.byteLength(expected)]);
  const bytes = Buffer.alloc(text.byteLength + 3);
  expect(text.writeTo(bytes, 3)).toBe(text.byteLength);
  expect(bytes.subarray(3).equals(Buffer.from(expected))).toBe(true);
});
