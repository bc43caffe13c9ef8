import { expect, it } from "vitest";
import { freeBuffer } from "../../src/store/free-buffer.js";

it("frees a large buffer, and leaves a small one that may share its memory", () => {
  const [large, small] = [Buffer.alloc(2 ** 20), Buffer.from("pooled")];
  freeBuffer(large);
  freeBuffer(small);
  expect([large.buffer.byteLength, small.toString()]).toEqual([0, "pooled"]);
});
