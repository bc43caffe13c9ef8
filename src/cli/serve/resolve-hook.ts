import type { ResolveHook } from "node:module";

/** A module resolution hook that resolves `legate` to this copy, through the package's self-reference. */
export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier, /^legate(\/|$)/.test(specifier) ? { ...context, parentURL: import.meta.url } : context);
