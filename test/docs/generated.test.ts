import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { GENERATED_PAGES, renderPage } from "../../scripts/docs/pages.js";

test.each(GENERATED_PAGES)("$name is up to date: run `npm run docs` if it is not", (page) => {
  expect(readFileSync(page.file, "utf8")).toBe(renderPage(page));
});
