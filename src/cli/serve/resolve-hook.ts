import type { ResolveHook } from "node:module";

/** Resolves `legate` from here, since a package that imports its own name gets itself. */
export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier, /^legate(\/|$)/.test(specifier) ? { ...context, parentURL: import.meta.url } : context);
