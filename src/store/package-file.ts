/**
 * Resolves one of Legate's own files by a specifier in its package.json. `require` is obtained indirectly, because an
 * app's bundler would replace a visible `require.resolve` with a module number.
 */
export const findPackageFile = (specifier: string): string =>
  process
    .getBuiltinModule("node:module")
    .createRequire(import.meta.url)
    .resolve(specifier);
