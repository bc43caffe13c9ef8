import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { FIXED_LIMITS } from "./fixed-limits.js";
import { PAGES, ROOT, read } from "./pages.js";

const CONTROLS = "test/SECURITY-CONTROLS.md";
const LIMITS = "docs/reference/limits.md";
const OUTSIDE_THE_MANUAL = [
  CONTROLS,
  "SECURITY.md",
  "CONTRIBUTING.md",
  "bench/README.md",
  "test/protocol/conformance/README.md",
];

const proseOf = (page) => read(page).replace(/^ *```.*?^ *```/gms, "");

/** A page's relative links, each with the file that it leads to. */
function linksOf(page) {
  return [...proseOf(page).matchAll(/\[([^[\]]*)\]\((?![a-z]+:)([^)#\s]*)(?:#([^)\s]*))?(?: "([^"]*)")?\)/g)].map(
    ([link, text, path, anchor, title]) => ({
      link,
      text,
      anchor,
      title,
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

test.each([...PAGES, ...OUTSIDE_THE_MANUAL])("every relative link in %s resolves", (page) => {
  const resolves = ({ file, anchor }) => existsSync(file) && (!anchor || anchorsOf(file).includes(anchor));
  expect(
    linksOf(page)
      .filter((link) => !resolves(link))
      .map(({ link }) => link),
  ).toEqual([]);
});

test("every test that the security controls name exists, and every control names one", () => {
  const named = linksOf(CONTROLS).filter(({ file }) => file.endsWith(".test.ts"));
  const missing = named.filter(({ file, text, title = text }) => !read(file).includes(`${JSON.stringify(title)},`));
  expect(missing.map(({ link }) => link)).toEqual([]);
  const controls = read(CONTROLS)
    .split(/^(?=\*\*)/m)
    .slice(1);
  expect([controls.length > 0, controls.filter((control) => !control.includes(".test.ts"))]).toEqual([true, []]);
});

test("every fixed limit on the limits page has constants, with the values that the page was written from", () => {
  const rows = read(LIMITS).match(/(?<=^\| )(?![`-]|Key |What ).*?(?= +\|)/gm);
  expect(rows).toEqual(Object.keys(FIXED_LIMITS));
  const values = (file) => read(file).match(/(?<=const \w+ = ).*(?=;)/g);
  const changed = Object.values(FIXED_LIMITS)
    .flat()
    .filter(([file, value]) => !existsSync(resolve(ROOT, file)) || !values(file)?.includes(value));
  expect(changed).toEqual([]);
});

test("the limits page has every key of limits and deadlines", () => {
  const { limits, deadlines } = parseConfig({});
  const keys = Object.entries({ limits, deadlines }).flatMap(([name, section]) =>
    Object.keys(section).map((key) => `\`${name}.${key}\``),
  );
  expect(keys.filter((key) => !read(LIMITS).includes(key))).toEqual([]);
});
