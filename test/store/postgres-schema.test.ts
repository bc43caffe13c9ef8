import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import sql from "sql-template-tag";
import { describe, expect, it, onTestFinished } from "vitest";
import { postgresBackend } from "../../src/store/blobs/postgres.js";
import { MIGRATIONS } from "../../src/store/migrations/index.js";
import { DIALECT, listObjectNames } from "../../src/store/postgres/schema.js";
import { PGBOUNCER, query, startPgBouncer } from "../support/postgres.js";
import { POSTGRES } from "../support/stores.js";
import { claim, open } from "./open.js";

const APPLICATION = `CREATE TABLE tasks (title TEXT); INSERT INTO tasks VALUES ('theirs');
  CREATE TABLE migrations (version INTEGER); INSERT INTO migrations VALUES (20240101); CREATE TABLE claims (key TEXT)`;
const FORMAT_9 = `${MIGRATIONS[0](DIALECT)};
  CREATE TABLE migrations (version INTEGER PRIMARY KEY); INSERT INTO migrations VALUES (9);
  INSERT INTO claims VALUES ('old', '', 0, 0)`;

/** A database with an owner who is no superuser, and two other roles. */
async function newDatabase() {
  const name = `app_${randomBytes(6).toString("hex")}`;
  const [anon, reporter] = [`${name}_anon`, `${name}_reporter`];
  await query(POSTGRES, `CREATE ROLE ${name} LOGIN PASSWORD 'p'; CREATE ROLE ${anon}; CREATE ROLE ${reporter}`);
  await query(POSTGRES, `CREATE DATABASE ${name} OWNER ${name}`);
  onTestFinished(async () => void (await query(POSTGRES, `DROP DATABASE ${name} WITH (FORCE)`)));
  const url = `postgres://${name}:p@${new URL(POSTGRES).host}/${name}`;
  const run = (text, values) => query(url, text, values);
  const column = async (text, values) => (await run(text, values)).map((row) => Object.values(row)[0]);
  return {
    ...{ name, anon, reporter, url, run, column },
    stores: () => column("SELECT schemaname FROM pg_tables WHERE tablename = 'writers' ORDER BY 1"),
    /** The tables and functions of a schema that a role may use. */
    accessOf: (role, schema) =>
      column(
        `SELECT relname FROM pg_class WHERE relnamespace = $2::regnamespace AND relkind IN ('r', 'v')
           AND has_table_privilege($1, oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE')
         UNION SELECT proname FROM pg_proc WHERE pronamespace = $2::regnamespace AND has_function_privilege($1, oid, 'EXECUTE')`,
        [role, schema],
      ),
  };
}

describe.skipIf(!POSTGRES)("a store in a database that others use", () => {
  it("keeps out of an application's tables, directly and through PgBouncer", async () => {
    const { url, run, column, stores } = await newDatabase();
    await run(APPLICATION);
    const urls = [url];
    if (existsSync(PGBOUNCER) || process.env.CI) {
      const pooler = await startPgBouncer(url);
      onTestFinished(pooler.remove);
      urls.unshift(pooler.url);
    }
    for (const [at, store] of urls.entries()) {
      const [database] = await Promise.all([open(store), open(store), open(store)]);
      expect(await database.commit([[claim(`${at}`)]])).toEqual([]);
      expect(await database.commit([[claim("refused")], [claim(`${at}`)]])).toEqual([{ write: 1, change: 0 }]);
      await expect(database.read(sql`SELECT 1 / 0`)).rejects.toThrow("division");
      expect(await database.read(sql`SELECT key FROM claims`)).toHaveLength(at + 1);
      const files = postgresBackend({ url: store });
      await files.put(`${at}`, [Buffer.from("content")]);
      for await (const piece of files.get(`${at}`, { start: 0, end: 7 })) expect(`${piece}`).toBe("content");
      await files.close();
      // The pooler's server connections are the application's too.
      for (let turn = 0; turn < 3; turn++) expect(await query(store, "TABLE tasks")).toEqual([{ title: "theirs" }]);
    }
    expect([await stores(), await column("TABLE claims")]).toEqual([["legate"], []]);
    const created =
      await column(`SELECT relname FROM pg_class WHERE relnamespace = 'legate'::regnamespace AND relname !~ '_p?key$'
      UNION SELECT proname FROM pg_proc WHERE pronamespace = 'legate'::regnamespace`);
    expect(listObjectNames()).toEqual(expect.arrayContaining(created));
  });

  it("uses the schema that the search path names, unless its names are taken there", async () => {
    const { url, run, stores } = await newDatabase();
    await run(`CREATE SCHEMA orders; CREATE SCHEMA "Shop"; SET search_path = "Shop"; ${APPLICATION}`);
    const at = (schema) => open(`${url}?options=-csearch_path%3D${schema}`);
    for (const schema of ["orders", '"Shop"', '"Shop"']) await at(schema);
    await expect(at("ordres")).rejects.toThrow("no schema in the search path (ordres) exists");
    expect(await stores()).toEqual(["legate_Shop", "orders"]);
  });

  it.each([
    ["legate", "SELECT"],
    ["public", FORMAT_9],
  ])("is still found in %s after a schema is created before it in the search path", async (schema, setup) => {
    const { name, url, run, stores } = await newDatabase();
    await run(setup);
    await (await open(url)).commit([[claim("kept")]]);
    await run(`CREATE SCHEMA ${name}`);
    expect(await (await open(url)).read(sql`SELECT key FROM claims`)).toContainEqual({ key: "kept" });
    expect(await stores()).toEqual([schema]);
    await open(`${url}?options=-csearch_path%3D${name}`);
    expect(await stores()).toEqual([name, schema]);
  });

  it("leaves another role's store alone when that comes later in the search path", async () => {
    const { name, url, run, stores } = await newDatabase();
    await open(POSTGRES.replace(/[^/]*$/, name));
    await run(`CREATE SCHEMA ${name}`);
    await open(url);
    expect(await stores()).toEqual([name, "legate"]);
  });

  it("keeps clear of an application's types and functions, and of its schema named legate", async () => {
    const { url, run, stores } = await newDatabase();
    await run(`CREATE SCHEMA a; CREATE TYPE a.tasks AS ENUM ('open'); CREATE SCHEMA legate; CREATE TABLE legate.tasks ();
      CREATE SCHEMA b; CREATE FUNCTION b.settle_batch() RETURNS INTEGER RETURN 1`);
    for (const schema of ["a", "b"]) await open(`${url}?options=-csearch_path%3D${schema}`);
    await expect(open(url)).rejects.toThrow(/the schema legate already has tasks.*name that in search_path/);
    expect(await stores()).toEqual(["legate_a", "legate_b"]);
  });

  it("says what to run when its names are taken and it may not create a schema", async () => {
    const { name, url, run, stores } = await newDatabase();
    await run(`${APPLICATION}; REVOKE CREATE ON DATABASE ${name} FROM ${name}`);
    await expect(open(url)).rejects.toThrow(
      /already has claims, migrations, tasks.*CREATE SCHEMA "legate" AUTHORIZATION/,
    );
    await run("DROP TABLE claims, migrations, tasks");
    await open(url);
    expect(await stores()).toEqual(["public"]);
  });

  it("gives other roles nothing by default privileges", async () => {
    const { url, run, column, anon, accessOf } = await newDatabase();
    for (const kind of ["TABLES", "FUNCTIONS", "SCHEMAS"])
      await run(`ALTER DEFAULT PRIVILEGES GRANT ALL ON ${kind} TO ${anon}`);
    await open(url);
    expect(await accessOf(anon, "legate")).toEqual([]);
    expect(await column("SELECT has_schema_privilege($1, 'legate', 'USAGE, CREATE')", [anon])).toEqual([false]);
  });

  it.each(["remain", "were removed"])(
    "is upgraded where it is, and loses the grants of defaults that %s",
    async (defaults) => {
      const { url, run, anon, reporter, accessOf, stores } = await newDatabase();
      await run(`ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO ${anon}`);
      await run(`${FORMAT_9}; CREATE TABLE products (); GRANT SELECT ON task_counts TO ${reporter}`);
      if (defaults !== "remain")
        await run(`ALTER DEFAULT PRIVILEGES IN SCHEMA public REVOKE ALL ON TABLES FROM ${anon}`);
      expect(await accessOf(anon, "public")).toContain("api_keys");
      expect(await (await open(url)).read(sql`SELECT key FROM claims`)).toEqual([{ key: "old" }]);
      expect(await stores()).toEqual(["public"]);
      expect([await accessOf(anon, "public"), await accessOf(reporter, "public")]).toEqual([
        ["products"],
        ["task_counts"],
      ]);
    },
  );
});
