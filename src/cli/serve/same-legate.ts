// Legate knows `EffectRefused` and its like by their class, so an agent must import the copy that serves it. That takes
// help when the command was installed globally or run by npx, and the agent's folder has another copy or none.
import { createRequire, register } from "node:module";
import { join } from "node:path";
import { manifest, OWN_FOLDER } from "../manifest.js";

/** Makes `legate` mean this copy for the agent in `path`. */
export function shareLegateWith(path: string): void {
  // A hook starts a thread and slows every later import, so it is registered only where it is needed.
  if (!findsThisCopy(path)) register("#resolve-hook", import.meta.url);
}

/** The same mapping for jiti, which resolves by itself. */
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
