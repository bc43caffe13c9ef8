import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { PAGES, ROOT, read } from "./pages.js";

const proseOf = (page) => read(page).replace(/^ *```.*?^ *```/gms, "");

/** A page's relative links, each with the file that it leads to. */
function linksOf(page) {
  return [...proseOf(page).matchAll(/\[([^[\]]*)\]\((?![a-z]+:)([^)#\s]*)(?:#([^)\s]*))?\)/g)].map(
    ([link, text, path, anchor]) => ({
      link,
      text,
      anchor,
      file: resolve(ROOT, path ? join(dirname(page), path) : page),
    }),
  );
}

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  (proseOf(page).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("every relative link in %s resolves", (page) => {
  const resolves = ({ file, anchor }) => existsSync(file) && (!anchor || anchorsOf(file).includes(anchor));
  expect(
    linksOf(page)
      .filter((link) => !resolves(link))
      .map(({ link }) => link),
  ).toEqual([]);
});

test("every test that the security page names exists, and every control names one", () => {
  const named = linksOf("docs/security.md").filter(({ file }) => file.endsWith(".test.ts"));
  const missing = named.filter(({ file, text }) => !read(file).includes(`${JSON.stringify(text)},`));
  expect(missing.map(({ link }) => link)).toEqual([]);
  const rows = read("docs/security.md")
    .split("## Controls")[1]
    .match(/^\| (?!Risk |-).*/gm);
  expect(rows.filter((row) => !row.includes(".test.ts)"))).toEqual([]);
});

test("every constant that the limits page names is in its file", () => {
  const named = linksOf("docs/limits.md").filter(({ file }) => file.endsWith(".ts"));
  const missing = named.filter(({ file, text }) => !read(file).includes(`const ${text.replaceAll("`", "")} =`));
  expect([named.length > 0, missing.map(({ link }) => link)]).toEqual([true, []]);
});

test("the limits page has every key of limits and deadlines", () => {
  const { limits, deadlines } = parseConfig({});
  const keys = Object.entries({ limits, deadlines }).flatMap(([name, section]) =>
    Object.keys(section).map((key) => `\`${name}.${key}\``),
  );
  expect(keys.filter((key) => !read("docs/limits.md").includes(key))).toEqual([]);
});
