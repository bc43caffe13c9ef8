import { expect, test } from "vitest";
import { applyArtifactUpdate } from "../../src/protocol/artifacts.js";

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
