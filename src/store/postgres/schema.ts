/** Chooses the store's schema in a database that may be shared, and revokes other roles' access to it. */
import type pg from "pg";
import type { Dialect } from "../migrations/dialect.js";
import { MIGRATIONS } from "../migrations/index.js";

export const DIALECT: Dialect = { name: "postgres", text: 'TEXT COLLATE "C"', integer: "BIGINT", compact: "" };

const CREATED = /(?:CREATE (?:OR REPLACE |UNIQUE )?(?:TABLE|INDEX|FUNCTION)(?: IF NOT EXISTS)?|RENAME TO) (\w+)/g;

export function listObjectNames(): string[] {
  const text = MIGRATIONS.map((migration) => migration(DIALECT)).join("\n");
  return ["migrations", ...Array.from(text.matchAll(CREATED), (match) => match[1] as string)];
}

const SEARCH_PATH = `
  SELECT current_schemas(false)::text[] AS schemas, current_setting('search_path') AS path,
    ARRAY(SELECT ('legate_' || name)::name::text FROM unnest(current_schemas(false)) name) AS prefixed,
    has_database_privilege(current_database(), 'CREATE') AS "mayCreate"`;

interface SearchPath {
  path: string;
  /** The schemas in the path that exist and that this role may use. */
  schemas: string[];
  /** The same names with the prefix `legate_`, truncated to PostgreSQL's identifier length. */
  prefixed: string[];
  mayCreate: boolean;
}

const CONTENTS = `
  SELECT nspname AS name,
    (SELECT pg_get_userbyid(relowner) = current_user FROM pg_class WHERE relnamespace = n.oid AND relname = 'writers'
      AND EXISTS (SELECT FROM pg_proc WHERE pronamespace = n.oid AND proname = 'settle_batch')) AS "ownsStore",
    ARRAY(
      SELECT relname::text FROM pg_class WHERE relnamespace = n.oid AND relname = ANY ($1)
      UNION SELECT typname::text FROM pg_type WHERE typnamespace = n.oid AND typname = ANY ($1)
      UNION SELECT proname::text FROM pg_proc WHERE pronamespace = n.oid AND proname = ANY ($1) ORDER BY 1) AS taken
  FROM pg_namespace n WHERE nspname = ANY ($2)`;

interface Contents {
  name: string;
  /** Whether this role owns the store in the schema. Null if the schema has no store. */
  ownsStore: boolean | null;
  /** The names that a store needs but that already exist in the schema. */
  taken: string[];
}

/** Returns the schema that holds the store or, for a new store, the schema to use, which may not exist yet. */
export async function findSchema(client: pg.Client): Promise<string> {
  const { path, schemas, prefixed, mayCreate } = (await client.query<SearchPath>(SEARCH_PATH)).rows[0] as SearchPath;
  // Each schema in the path, followed by the dedicated schema that Legate would create instead of using it.
  const candidates = schemas.flatMap((name, at) => [name, name === "public" ? "legate" : (prefixed[at] as string)]);
  if (/\bpublic\b/.test(path)) candidates.push("public", "legate");
  const [first, own] = candidates;
  if (first === undefined || own === undefined)
    throw new Error(
      `no schema in the search path (${path}) exists and is open to this role. Create it, or grant USAGE`,
    );
  const { rows } = await client.query<Contents>(CONTENTS, [listObjectNames(), candidates]);
  const contents = new Map(rows.map((row) => [row.name, row]));

  // Search the whole path: a schema created later, such as the role's own, can come first and must not hide the store.
  const existing = candidates.find((name) => {
    const ownsStore = contents.get(name)?.ownsStore ?? null;
    return name === first || name === own ? ownsStore !== null : ownsStore;
  });
  if (existing !== undefined) return existing;

  const mayUseOwn = mayCreate || contents.has(own);
  const avoidsFirst = first === "public" && (mayUseOwn || schemas.length === 0);
  const usable = avoidsFirst ? [own] : [first, own];
  const free = usable.find((name) => (contents.has(name) ? contents.get(name)?.taken.length === 0 : mayCreate));
  if (free !== undefined) return free;

  const clashes = rows
    .filter(({ name }) => usable.includes(name))
    .map(({ name, taken }) => `the schema ${name} already has ${taken.join(", ")}`);
  const create = `CREATE SCHEMA ${client.escapeIdentifier(own)} AUTHORIZATION ${client.escapeIdentifier(`${client.user}`)}`;
  const remedy = contents.has(own)
    ? "the store needs those names. Create an empty schema for it, and name that in search_path"
    : `this role may not create a schema for the store. Have an administrator run: ${create}`;
  throw new Error([...clashes, remedy].join(", and "));
}

/** Creates the schema unless it exists. Other roles get no access to a new one, whatever the default privileges say. */
export async function createSchema(client: pg.Client, schema: string): Promise<void> {
  const usable = "SELECT has_schema_privilege(oid, 'USAGE') AS usable FROM pg_namespace WHERE nspname = $1";
  const [found] = (await client.query(usable, [schema])).rows;
  if (found?.usable) return;
  if (found) throw new Error(`the schema ${schema} belongs to another role. Use that role, or set another search_path`);
  await client.query(`CREATE SCHEMA ${client.escapeIdentifier(schema)}`);
  const grants = `
    SELECT DISTINCT format('REVOKE ALL ON SCHEMA %I FROM %s', nspname, ${GRANTEE}) AS statement
    FROM pg_namespace, aclexplode(nspacl) WHERE nspname = $1 AND grantee <> nspowner`;
  await runEach(client, grants, [schema]);
}

/**
 * Revokes the access that default privileges gave other roles to the store's tables and functions. Grants from a
 * default that was since removed look like manual ones, so a migration also revokes every role that can write.
 */
export async function revokeDefaultGrants(client: pg.Client, { migrated }: { migrated: boolean }): Promise<void> {
  const grants = `
    WITH here AS (SELECT oid FROM pg_namespace WHERE nspname = current_schema()),
    objects AS (
      SELECT 'TABLE ' || oid::regclass AS name, relowner AS owner, relacl AS acl FROM pg_class
      WHERE relnamespace = (TABLE here) AND relname = ANY ($1) AND relkind = 'r'
      UNION ALL
      SELECT 'FUNCTION ' || oid::regprocedure, proowner, coalesce(proacl, acldefault('f', proowner)) FROM pg_proc
      WHERE pronamespace = (TABLE here) AND proname = ANY ($1))
    SELECT DISTINCT format('REVOKE ALL ON %s FROM %s CASCADE', name, ${GRANTEE}) AS statement
    FROM objects, aclexplode(acl)
    WHERE grantee <> owner AND pg_has_role(owner, 'USAGE') AND (
      grantee = 0 OR ($2 AND privilege_type <> 'SELECT') OR grantee IN (
        SELECT d.grantee FROM pg_default_acl, aclexplode(defaclacl) d
        WHERE defaclrole = owner AND defaclnamespace IN (0, (TABLE here))))`;
  await runEach(client, grants, [listObjectNames(), migrated]);
}

const GRANTEE = "CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END";

/** Runs the statements that a query returns. */
async function runEach(client: pg.Client, query: string, values: unknown[]): Promise<void> {
  const { rows } = await client.query<{ statement: string }>(query, values);
  if (rows.length > 0) await client.query(rows.map(({ statement }) => statement).join(";"));
}
