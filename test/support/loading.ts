import { readFileSync } from "node:fs";

const module = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const HOOKS = `import { writeSync } from "node:fs";
  export function load(url, context, next) { writeSync(2, url + "\\n"); return next(url, context); }`;

/** Node's arguments for a process that writes the URL of each module that it imports to standard error. */
export const TRACING = ["--import", module(`(await import("node:module")).register(${JSON.stringify(module(HOOKS))})`)];

/** The folders of src and the packages whose code a traced process loaded, whichever chunk the build put it in. */
export function loadedBy({ stderr }) {
  // In a chunk, a comment with its path heads each source.
  const paths = (stderr.match(/^file:.*/gm) ?? []).flatMap((url) =>
    url.includes("/node_modules/") ? url : (readFileSync(new URL(url), "utf8").match(/(?<=^\/\/ )\S+$/gm) ?? []),
  );
  const names = (pattern) => [...new Set(paths.flatMap((path) => pattern.exec(path)?.[1] ?? []))].sort();
  return { folders: names(/^src\/([^/]+)/), packages: names(/.*node_modules\/((@[^/]+\/)?[^/]+)/) };
}
