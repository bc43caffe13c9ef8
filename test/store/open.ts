import { onTestFinished } from "vitest";
import { openDatabase } from "../../src/store/open.js";

export const locationOf = (store: string) =>
  store.startsWith("sqlite:") ? { kind: "sqlite", path: store.slice(7) } : { kind: "postgres", url: store };

/** Opens a store's database for the length of one test. */
export async function open(store: string, options = {}) {
  const database = await openDatabase(locationOf(store), { serving: false, ...options });
  onTestFinished(() => database.close());
  return database;
}

const ADD_CLAIM = {
  kind: "insert",
  table: "claims",
  key: ["key"],
  columns: { key: "text", holder: "text", place: "integer", at: "integer" },
};

export const claim = (key, holder = "holder", at = 0) => ({ statement: ADD_CLAIM, values: [key, holder, 1, at] });
