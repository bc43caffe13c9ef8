import fc from "fast-check";
import { expect, test } from "vitest";
import { applyArtifactUpdate, splitArtifactUpdate } from "../../../src/protocol/artifacts.js";

const PIECE = 512 * 1024;
const size = fc.constantFrom(0, 4, PIECE - 32, PIECE, PIECE + 4, 2 * PIECE);
const CONTENTS = {
  text: (length) => ({ text: "a".repeat(length) }),
  astral: (length) => ({ text: `a${"😀".repeat(length / 2)}` }),
  raw: (length) => ({ raw: "A".repeat(length) }),
  data: (length) => ({ data: ["a".repeat(length)] }),
};
const labels = fc.constantFrom({}, {}, { mediaType: "text/csv" }, { metadata: { page: 1 } });
const part = fc.tuple(fc.constantFrom(...Object.keys(CONTENTS)), size, labels);

/** Long strings by their length, so that a failure can be read. */
const outline = (value) =>
  JSON.stringify(value, (_, item) => (typeof item === "string" && item.length > 20 ? item.length : item));

test("an artifact that is split into events is joined into exactly the same parts", () => {
  const roundTrip = fc.property(fc.array(part, { minLength: 1, maxLength: 3 }), (shapes) => {
    const parts = shapes.map(([kind, length, labels]) => ({ ...CONTENTS[kind](length), ...labels }));
    const artifact = { artifactId: "a", name: "a", parts };
    const artifacts = [];
    for (const update of splitArtifactUpdate({ artifact, lastChunk: true })) {
      expect(update.artifact.parts.every(({ text = "" }) => text.isWellFormed())).toBe(true);
      applyArtifactUpdate(artifacts, update);
    }
    expect(outline(artifacts)).toBe(outline([artifact]));
  });
  fc.assert(roundTrip, { seed: 1, numRuns: 150, endOnFailure: true });
});
