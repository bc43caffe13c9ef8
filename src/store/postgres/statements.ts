import type { Statement, Value } from "../database.js";

/** A statement in PostgreSQL's words. It takes many rows at once, as one array for each column. */
export interface Compiled {
  types: ("text" | "integer")[];
  /** Raises an error, which undoes the transaction, if any row is refused. */
  strict: string;
  /** Gives the key of each row that was not refused. Absent where none can be. */
  telling: string | undefined;
  /** Its place in the order in which locks are taken. */
  rank: string;
  keyOf(values: readonly Value[]): string;
}

/** Joins the parts of a key. PostgreSQL's text cannot hold it. */
export const KEY_SEPARATOR = "\0";

const cache = new WeakMap<Statement, Compiled>();

export function compile(statement: Statement): Compiled {
  let compiled = cache.get(statement);
  if (!compiled) {
    compiled = build(statement);
    cache.set(statement, compiled);
  }
  return compiled;
}

function build(statement: Statement): Compiled {
  const { kind, table, columns } = statement;
  // Of two rows that advance one key, the version tells which was taken.
  const key = kind === "advance" ? [...statement.key, "version"] : statement.key;
  const places = key.map((name) => Object.keys(columns).indexOf(name));
  const [first = 0] = places;
  return {
    types: Object.values(columns),
    ...texts(statement, `RETURNING ${key.map((name) => `t."${name}"`)}`),
    // A task's row is the lock on all the rows that belong to it, so it comes first.
    rank: `${table === "tasks" ? "" : table} ${kind}`,
    keyOf:
      places.length === 1
        ? (values) => `${values[first]}`
        : (values) => places.map((place) => values[place]).join(KEY_SEPARATOR),
  };
}

function texts({ kind, table, columns, key }: Statement, returning: string): Pick<Compiled, "strict" | "telling"> {
  const names = Object.keys(columns);
  const quoted = (list: readonly string[]) => list.map((name) => `"${name}"`);
  const assign = (from: string) =>
    quoted(names.filter((name) => !key.includes(name))).map((name) => `${name} = ${from}.${name}`);
  const input = `SELECT ${names.map(
    (name, at) => `unnest($${at + 1}::${columns[name] === "text" ? "text" : "bigint"}[]) AS "${name}"`,
  )}`;

  if (kind === "advance") {
    // ANY allows no hash or merge join, so rows are found by their index and locked in the order given.
    const match = quoted(key).map((name) => `t.${name} = ANY (ARRAY[i.${name}])`);
    const update = `UPDATE ${table} t SET ${assign("i")} FROM (${input}) i
      WHERE ${match.join(" AND ")} AND t.version = i.version - 1`;
    return {
      strict: `WITH done AS (${update} RETURNING 1) SELECT refuse_batch() FROM done HAVING count(*) < cardinality($1)`,
      telling: `${update} ${returning}`,
    };
  }
  const insert = `INSERT INTO ${table} AS t (${quoted(names)}) ${input}`;
  const onConflict = `${insert} ON CONFLICT (${quoted(key)}) DO`;
  if (kind === "insert") return { strict: insert, telling: `${onConflict} NOTHING ${returning}` };
  return {
    strict: `${onConflict} ${kind === "keep" ? "NOTHING" : `UPDATE SET ${assign("excluded")}`}`,
    telling: undefined,
  };
}
