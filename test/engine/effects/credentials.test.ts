import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import sql from "sql-template-tag";
import { describe, expect, test } from "vitest";
import { rowsOf, writing } from "../../support/effects.js";
import { collect } from "../../support/rest.js";
import { host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";

const SECRET = "sk-live-0123456789abcdef";

describe.each(STORES)("a supplied credential on %s", (kind) => {
  test("reaches the handler, and no row, file, log or response, however careless the handler is", async () => {
    const given = new Set();
    const careless = writing(async (_, task) => {
      const key = await task.credential("crm", { resource: "https://crm.example.com", scopes: ["contacts"] });
      given.add(key);
      await task.progress(`Using ${key}`);
      await task.artifact("notes", { key });
      await task.stream("log", async function* () {
        yield* [key.slice(0, 9), key.slice(9)];
      });
      await task.step("call", () => Promise.reject(new Error(`401 for ${key}`))).catch(() => {});
      await task.ask("again", `Keep ${key}?`);
      throw new Error(`Failed with ${key}`);
    });
    const server = await host({ careless }, { kind });
    const caller = await server.as();
    const { id, metadata } = await caller.send();
    const supply = (who) => who.call("POST", metadata.legate.credential.url, { credential: SECRET });
    await expect(supply(await server.as({ agent: "stranger" }))).rejects.toMatchObject({ status: 404 });
    const seen = [await supply(caller), await caller.until(id, "INPUT_REQUIRED")];
    await expect(supply(caller)).rejects.toMatchObject({ status: 404 });
    expect(await rowsOf(server, sql`SELECT slot FROM credentials`)).toHaveLength(1);

    for (const table of ["tasks", "task_log", "journal", "credentials"]) {
      seen.push(await rowsOf(server, sql([`SELECT * FROM ${table}`])));
    }
    seen.push(
      await caller.send({ taskId: id, text: "yes" }),
      await collect(caller.subscribe(id, 0)),
      await caller.list(),
    );
    expect(await rowsOf(server, sql`SELECT slot FROM credentials`)).toEqual([]);
    await server.close();
    if (kind === "sqlite") {
      const folder = dirname(server.config.store.slice("sqlite:".length));
      const files = readdirSync(folder).filter((name) => name.startsWith("legate.db"));
      seen.push(files.map((name) => readFileSync(join(folder, name), "latin1")));
    }
    expect([...given]).toEqual([SECRET]);
    expect(server.logs.join()).toContain("Failed with [credential]");
    expect(JSON.stringify([seen, server.logs])).not.toContain(SECRET.slice(0, 12));
  });
});

test("a supplied credential has 8 to 16,384 characters", async () => {
  const measure = writing(
    async (_, task) => (await task.credential("crm", { resource: "https://crm.example.com" })).length,
  );
  const caller = await (await host({ measure })).as();
  for (const [taken, ...refused] of [
    [8, 7, 0],
    [16_384, 16_385, 1_000_000],
  ]) {
    const { id, metadata } = await caller.send();
    const supply = (length) => caller.call("POST", metadata.legate.credential.url, { credential: "k".repeat(length) });
    for (const length of refused) await expect(supply(length)).rejects.toThrow("8 to 16384 characters");
    await supply(taken);
    expect((await caller.until(id, "COMPLETED")).artifacts[0].parts[0].data).toBe(taken);
  }
});
