import Sqlite from "better-sqlite3";
import { StoreError } from "../database.js";

const NPM = "Run: npm rebuild better-sqlite3 --ignore-scripts=false";
const PNPM =
  "Allow better-sqlite3 with: pnpm approve-builds. If it is allowed already, run: pnpm rebuild better-sqlite3";

/** Throws if SQLite's native addon is missing or built for another system, naming the command that fixes it. */
export function checkAddon(): void {
  try {
    new Sqlite(":memory:").close();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const isMissing = message.startsWith("Could not locate the bindings file");
    if (!isMissing && code !== "ERR_DLOPEN_FAILED") throw error;
    const problem = isMissing
      ? "is missing, because the install script of better-sqlite3 did not run"
      : `does not load on this system with Node ${process.version}`;
    // The message lists the paths that were tried, which show whether pnpm installed the package.
    const remedy = message.includes(".pnpm") ? PNPM : NPM;
    throw new StoreError("STORE_UNREADABLE", `SQLite's native addon ${problem}. ${remedy}`, { cause: error });
  }
}
