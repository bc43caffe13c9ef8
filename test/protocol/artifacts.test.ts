import { expect, test } from "vitest";
import { applyArtifactUpdate, splitArtifactUpdate } from "../../src/protocol/artifacts.js";

test("an update finds its artifact among many, also after the list's owner has reordered it", () => {
  const artifacts = [];
  const apply = (id, text) =>
    applyArtifactUpdate(artifacts, { artifact: { artifactId: `${id}`, parts: [{ text }] }, append: true });
  const ids = Array.from({ length: 100 }, (_, id) => id);
  for (const id of ids) apply(id, `${id}`);
  artifacts.reverse();
  for (const id of ids) apply(id, "!");
  expect(artifacts.map(({ parts }) => parts)).toEqual(ids.reverse().map((id) => [{ text: `${id}!` }]));
});

test.each([5, 600_000, 1_200_000])("a part's metadata stays on its own %i characters of text", (length) => {
  const parts = [{ text: "answer" }, { text: "x".repeat(length), metadata: { source: 1 } }, { text: "more" }];
  const artifacts = [];
  for (const part of parts) {
    for (const piece of splitArtifactUpdate({ artifact: { artifactId: "a", parts: [part] }, append: true }))
      applyArtifactUpdate(artifacts, piece);
  }
  expect(artifacts[0].parts).toEqual(parts);
});

test("a large chunk without metadata joins the text before it", () => {
  const artifacts = [{ artifactId: "a", parts: [{ text: "start" }] }];
  const text = "x".repeat(1_200_000);
  for (const piece of splitArtifactUpdate({ artifact: { artifactId: "a", parts: [{ text }] }, append: true }))
    applyArtifactUpdate(artifacts, piece);
  expect(artifacts[0].parts).toEqual([{ text: `start${text}` }]);
});
