// An agent must import the same copy of Legate that serves it, because errors such as `EffectRefused` are recognized by
// class. With a global install or npx, the agent's folder may have another copy, or none.
import { createRequire, register } from "node:module";
import { join } from "node:path";
import { manifest, OWN_FOLDER } from "../manifest.js";

/** Makes `legate` resolve to this copy for the agent in `path`. */
export function shareLegateWith(path: string): void {
  // A hook starts a thread and slows every later import, so it is registered only where it is needed.
  if (!findsThisCopy(path)) register("#resolve-hook", import.meta.url);
}

/** The same mapping for jiti, which does its own module resolution. */
export const ownEntryPoints = (): Record<string, string> =>
  Object.fromEntries(
    Object.entries(manifest.exports).map(([entry, file]) => [`legate${entry.slice(1)}`, join(OWN_FOLDER, file)]),
  );

function findsThisCopy(path: string): boolean {
  try {
    return createRequire(path).resolve("legate/package.json") === join(OWN_FOLDER, "package.json");
  } catch {
    return false;
  }
}
