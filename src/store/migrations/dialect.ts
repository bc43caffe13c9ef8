/** The parts of schema SQL that differ between SQLite and PostgreSQL. */
export interface Dialect {
  name: "sqlite" | "postgres";
  /** Text that is compared byte by byte. It never holds NUL: users' text is stored as JSON. */
  text: string;
  /** A 64-bit integer. */
  integer: string;
  /** Table options for small rows that are read by primary key. */
  compact: string;
}

/** Returns the SQL of one migration. */
export type Migration = (dialect: Dialect) => string;
