import { expect, it, vi } from "vitest";
import { ClaimReader } from "../../src/store/claim-reader.js";
import { newStore, STORES } from "../support/stores.js";
import { claim, open } from "./open.js";

it.each(STORES)("answers concurrent lookups on %s with few queries, and each with its own claims", async (kind) => {
  const database = await open((await newStore(kind)).store);
  const keys = Array.from({ length: 40 }, (_, index) => `key ${index}`);
  const isHeld = (index) => index % 3 === 0;
  await database.commit([keys.filter((_, index) => isHeld(index)).map((key) => claim(key))]);
  const read = vi.spyOn(database, "read");
  const reader = new ClaimReader(database);
  const find = async (...asked) => (await reader.find(asked)).map(({ key }) => key).sort();

  const found = await Promise.all(keys.map((key) => find(key)));
  expect(found).toEqual(keys.map((key, index) => (isHeld(index) ? [key] : [])));
  expect(read).toHaveBeenCalledTimes(3);

  await database.commit([[claim("key 1")]]);
  expect(await Promise.all([find("key 0", "key 1"), find("key 1")])).toEqual([["key 0", "key 1"], ["key 1"]]);
});
