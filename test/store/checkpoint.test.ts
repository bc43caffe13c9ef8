import { statSync } from "node:fs";
import sql from "sql-template-tag";
import { expect, test, vi } from "vitest";
import { CHECKPOINT_PAGES } from "../../src/store/sqlite/checkpoint.js";
import { newStore } from "../support/stores.js";
import { locationOf, open } from "./open.js";

const PAGE = 4096;

async function openStore() {
  const { store } = await newStore("sqlite");
  const database = await open(store);
  let rows = 0;
  const add = (pages) =>
    database.commit([
      [{ query: sql`INSERT INTO journal VALUES ('task', ${`${rows++}`}, ${"x".repeat(pages * PAGE)})` }],
    ]);
  const pagesIn = (suffix) => statSync(locationOf(store).path + suffix).size / PAGE;
  return { store, add, pagesIn };
}

test("the WAL is copied into the database before it is large enough for a commit to do so", async () => {
  const { add, pagesIn } = await openStore();
  await add(CHECKPOINT_PAGES.background);
  expect(pagesIn("")).toBeLessThan(CHECKPOINT_PAGES.background);
  await add(1);
  await vi.waitFor(() => expect(pagesIn("")).toBeGreaterThan(CHECKPOINT_PAGES.background), 10_000);
  expect(pagesIn("-wal")).toBeLessThan(CHECKPOINT_PAGES.inCommit);
});

test("commits that never pause lose nothing to the checkpoints beside them, and the WAL is reused", async () => {
  const { store, add, pagesIn } = await openStore();
  const count = 1000;
  for (let index = 0; index < count; index++) await add(40);
  expect(pagesIn("-wal")).toBeLessThan((count * 40) / 2);
  const reader = await open(store);
  expect(await reader.read(sql`PRAGMA integrity_check`)).toEqual([{ integrity_check: "ok" }]);
  expect(await reader.read(sql`SELECT sum(length(entry)) AS size FROM journal`)).toEqual([{ size: count * 40 * PAGE }]);
});
