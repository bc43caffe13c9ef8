import fc from "fast-check";
import { expect, test } from "vitest";
import { diffArtifact } from "../../src/gateway/relay/difference.js";
import { applyToArtifact } from "../../src/protocol/artifacts.js";

const part = fc.oneof(
  fc.record(
    { text: fc.constantFrom("a", "b", "ab"), mediaType: fc.constant("text/markdown"), metadata: fc.constant({ n: 1 }) },
    { requiredKeys: ["text"], noNullPrototype: true },
  ),
  fc.record({ data: fc.nat(1) }, { noNullPrototype: true }),
);
const parts = fc.array(part, { minLength: 1, maxLength: 4 });
const artifact = (parts) => ({ artifactId: "a", parts });
const content = ({ parts }) => parts.map(({ text, data }) => text ?? `<${data}>`).join("");

test("whatever was relayed, the difference brings it to the content that the agent shows", () => {
  const property = fc.property(parts, parts, fc.boolean(), (before, other, grows) => {
    const shown = artifact(grows ? [...before, ...other] : other);
    const update = diffArtifact(artifact(before), shown);
    const known = artifact([...before]);
    expect(content(update ? applyToArtifact(known, update) : known)).toBe(content(shown));
    expect(diffArtifact(shown, shown)).toBeUndefined();
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});

test("a text that has grown is relayed as its new end, however the agent keeps its chunks", () => {
  for (const shown of [[{ text: "one two" }], [{ text: "one " }, { text: "two" }]]) {
    expect(diffArtifact(artifact([{ text: "one " }]), artifact(shown))).toEqual({
      artifact: artifact([{ text: "two" }]),
      append: true,
    });
  }
});

test("a text that has gained metadata as it grew is replaced, so that the metadata covers all of it", () => {
  const shown = artifact([{ text: "one two", metadata: { source: 1 } }]);
  expect(diffArtifact(artifact([{ text: "one " }]), shown)).toEqual({ artifact: shown });
});
