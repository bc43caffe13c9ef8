import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { scratchFolder } from "./loopback.js";
import { query } from "./postgres.js";

/** The URL of the test run's PostgreSQL, if one is installed. */
export const POSTGRES: string | undefined = inject("postgres");

/** The kinds of store that a suite runs on, with `describe.each(STORES)`. */
export const STORES = POSTGRES ? ["sqlite", "postgres"] : ["sqlite"];

export const newSecret = () => randomBytes(32).toString("base64url");

/** An empty store for one test, as configuration keys. */
export async function newStore(kind = "sqlite") {
  const store = kind === "sqlite" ? `sqlite:${join(scratchFolder(), "legate.db")}` : await newSchema();
  return { store, secret: newSecret() };
}

async function newSchema() {
  const schema = `test_${randomBytes(8).toString("hex")}`;
  await query(POSTGRES, `CREATE SCHEMA ${schema}`);
  onTestFinished(async () => void (await query(POSTGRES, `DROP SCHEMA ${schema} CASCADE`)));
  return `${POSTGRES}?options=-csearch_path%3D${schema}`;
}
