/** The few words in which the databases' schemas differ. */
export interface Dialect {
  name: "sqlite" | "postgres";
  /** Text that is compared byte by byte. It never holds NUL: users' text is stored as JSON. */
  text: string;
  /** A 64-bit integer. */
  integer: string;
  /** Follows the definition of a table whose rows are small and read by their key. */
  compact: string;
}

/** Gives the SQL of one migration. */
export type Migration = (dialect: Dialect) => string;
