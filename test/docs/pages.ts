import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const manual = readdirSync(resolve(ROOT, "docs"), { recursive: true }).map((name) => `docs/${name}`);
export const PAGES = ["README.md", ...manual].filter((name) => name.endsWith(".md"));

export const TUTORIAL = "docs/tutorial.md";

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
