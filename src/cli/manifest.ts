import { createRequire } from "node:module";

interface Manifest {
  description: string;
  version: string;
  dependencies: Record<string, string>;
  devDependencies: Record<string, string>;
}

/** Legate's own package.json. */
export const manifest = createRequire(import.meta.url)("../../package.json") as Manifest;
