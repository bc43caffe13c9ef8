import { createRequire } from "node:module";
import { dirname } from "node:path";

interface Manifest {
  description: string;
  version: string;
  bin: { legate: string };
  exports: Record<string, string>;
  dependencies: Record<string, string>;
  devDependencies: Record<string, string>;
}

// Resolved by the package's name, because the build moves this code to another folder.
const require = createRequire(import.meta.url);

export const manifest = require("legate/package.json") as Manifest;

/** Where this copy of Legate is installed. */
export const OWN_FOLDER = dirname(require.resolve("legate/package.json"));
