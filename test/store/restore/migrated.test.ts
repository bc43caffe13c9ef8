import { describe, expect, it } from "vitest";
import { importSqlite } from "../../../src/store/postgres/import.js";
import { ask, causes, legate, marks, pathOf } from "../../support/restore.js";
import { host } from "../../support/server.js";
import { newStore, POSTGRES } from "../../support/stores.js";

describe.skipIf(!POSTGRES)("a SQLite store that migrate-store has copied", () => {
  it("refuses to serve, and counts as restored when it is copied again or taken back into use", async () => {
    const source = await host({ ask });
    const { id } = await (await source.as()).send();
    await source.close();
    const { store, secret } = source.config;
    async function migrate() {
      const { store: url } = await newStore("postgres");
      await importSqlite({ path: pathOf(store), url });
      await host({ ask }, { store: url, secret });
      return [await causes(url), await marks(url)];
    }

    expect(await migrate()).toEqual([[], { [id]: undefined }]);
    await expect(source.restart()).rejects.toMatchObject({
      code: "STORE_MIGRATED",
      message: expect.stringContaining("legate mark-restored"),
    });
    expect(await migrate()).toEqual([["migrated-again"], { [id]: "same-keys" }]);

    await legate(source.config, "mark-restored");
    await source.restart();
    expect(await marks(store)).toEqual({ [id]: "same-keys" });
  });

  it("still serves if the copy was refused", async () => {
    const [source, used] = [await host({ ask }), await host({ ask }, { kind: "postgres" })];
    await source.close();
    const copying = importSqlite({ path: pathOf(source.config.store), url: used.config.store });
    await expect(copying).rejects.toThrow("Name an empty database");
    await source.restart();
    expect(await causes(source.config.store)).toEqual([]);
  });
});
