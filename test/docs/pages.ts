import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PAGES = ["README.md", ...readdirSync(resolve(ROOT, "docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);

export const read = (path) => readFileSync(resolve(ROOT, path), "utf8");

/** Every fenced block of a language, in every page. */
export const blocksOf = (language) =>
  PAGES.flatMap((page) =>
    [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(([, code]) => ({
      page,
      code,
      title: code.slice(0, code.indexOf("\n")),
    })),
  );
