// `npm run check:install` follows the tutorial. This keeps its code the same as the example's, which the suite runs.
import { expect, test } from "vitest";
import { blocksOf, read, TUTORIAL } from "./pages.js";

test("the tutorial's files are those of examples/assistant", () => {
  const files = blocksOf("ts").filter(({ page }) => page === TUTORIAL);
  const names = files.map(({ title }) => title.replace("// ", ""));
  expect(names).toEqual(["shop.ts", "model.ts", "agent.ts", "agent.test.ts"]);
  expect(files.map(({ code }) => code)).toEqual(names.map((name) => read(`examples/assistant/${name}`)));
});
