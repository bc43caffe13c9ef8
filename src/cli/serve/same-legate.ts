// Legate knows `EffectRefused` and its like by their class, so an agent must import the copy that serves it. That takes
// help when the command was installed globally or run by npx, and the agent's folder has another copy or none.
import { createRequire, type ResolveHook, register } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);

/** Makes `legate` mean this copy for the agent in `path`. Gives the same mapping for jiti, which resolves by itself. */
export function shareLegateWith(path: string): Record<string, string> {
  // A hook starts a thread and slows every later import, so it is registered only where it is needed.
  if (!findsThisCopy(path)) register(import.meta.url);
  const { exports } = require("legate/package.json") as { exports: object };
  const names = Object.keys(exports).map((entry) => `legate${entry.slice(1)}`);
  return Object.fromEntries(names.map((name) => [name, fileURLToPath(import.meta.resolve(name))]));
}

function findsThisCopy(path: string): boolean {
  try {
    return createRequire(path).resolve("legate") === require.resolve("legate");
  } catch {
    return false;
  }
}

/** The hook: a package that imports its own name gets itself. */
export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier, /^legate(\/|$)/.test(specifier) ? { ...context, parentURL: import.meta.url } : context);
