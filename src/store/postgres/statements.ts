import type { Statement } from "../database.js";

/** A `Statement` compiled to PostgreSQL SQL. It takes many rows at once, as one array for each column. */
export interface PostgresStatement {
  types: ("text" | "integer")[];
  /** SQL that raises an error, and so aborts the transaction, if any row is rejected. */
  strict: string;
  /** SQL that returns the key of each accepted row instead. Absent if no row can be rejected. */
  reporting: string | undefined;
  /** The sort key that gives all nodes the same lock order. */
  lockOrder: string;
  /** The indexes of the values that identify a row. */
  keyColumns: number[];
}

const cache = new WeakMap<Statement, PostgresStatement>();

export function compile(statement: Statement): PostgresStatement {
  let compiled = cache.get(statement);
  if (!compiled) {
    compiled = build(statement);
    cache.set(statement, compiled);
  }
  return compiled;
}

function build(statement: Statement): PostgresStatement {
  const { kind, table, columns } = statement;
  // If two rows update the same key, the version shows which was applied.
  const key = kind === "advance" ? [...statement.key, "version"] : statement.key;
  return {
    types: Object.values(columns),
    ...buildSql(statement, `RETURNING ${key.map((name) => `t."${name}"`)}`),
    // A task's row acts as the lock on all of the task's other rows, so it is taken first.
    lockOrder: `${table === "tasks" ? "" : table} ${kind}`,
    keyColumns: key.map((name) => Object.keys(columns).indexOf(name)),
  };
}

function buildSql(
  { kind, table, columns, key }: Statement,
  returning: string,
): Pick<PostgresStatement, "strict" | "reporting"> {
  const names = Object.keys(columns);
  const quoted = (list: readonly string[]) => list.map((name) => `"${name}"`);
  const assign = (from: string) =>
    quoted(names.filter((name) => !key.includes(name))).map((name) => `${name} = ${from}.${name}`);
  const input = `SELECT ${names.map(
    (name, at) => `unnest($${at + 1}::${columns[name] === "text" ? "text" : "bigint"}[]) AS "${name}"`,
  )}`;

  if (kind === "advance") {
    // ANY rules out hash and merge joins, so rows are found by index and locked in the order given.
    const match = quoted(key).map((name) => `t.${name} = ANY (ARRAY[i.${name}])`);
    const update = `UPDATE ${table} t SET ${assign("i")} FROM (${input}) i
      WHERE ${match.join(" AND ")} AND t.version = i.version - 1`;
    return {
      strict: `WITH done AS (${update} RETURNING 1) SELECT refuse_batch() FROM done HAVING count(*) < cardinality($1)`,
      reporting: `${update} ${returning}`,
    };
  }
  const insert = `INSERT INTO ${table} AS t (${quoted(names)}) ${input}`;
  const onConflict = `${insert} ON CONFLICT (${quoted(key)}) DO`;
  if (kind === "insert") return { strict: insert, reporting: `${onConflict} NOTHING ${returning}` };
  return {
    strict: `${onConflict} ${kind === "keep" ? "NOTHING" : `UPDATE SET ${assign("excluded")}`}`,
    reporting: undefined,
  };
}
