import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { scratchFolder } from "./loopback.js";

/** The kinds of store that a suite runs on, with `describe.each(STORES)`. */
export const STORES = ["sqlite"];

/** An empty store for one test, as configuration keys. */
export async function newStore(_kind = "sqlite") {
  return { store: `sqlite:${join(scratchFolder(), "legate.db")}`, secret: randomBytes(32).toString("base64url") };
}
