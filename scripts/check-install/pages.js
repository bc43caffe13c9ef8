// Reads the manual's pages, so that the checks run what a reader would copy.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

export const readPage = (name) => readFileSync(join(ROOT, "docs", name), "utf8");

/** A page's fenced blocks, in order. A block is a file if its first line is a comment that holds a path. */
export const blocksIn = (page) =>
  [...page.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, code]) => ({
    language,
    code,
    file: /^(?:\/\/|#) (\S+\.\w+)\n/.exec(code)?.[1],
  }));

export function writeBlock({ file, code }) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, code);
}
