import { z } from "zod";
import type { PathSchema } from "./values.js";

/** The database that holds the tasks. */
export type StoreConfig = { kind: "sqlite"; path: string } | { kind: "postgres"; url: string };

// Never quotes the value, which may hold a password.
const EXPECTED = "must be sqlite: and a file's path, such as sqlite:data/legate.db, or a postgres:// URL";

const written = z.union(
  [
    z.string(),
    z.strictObject({ kind: z.literal("sqlite"), path: z.string() }).transform(({ path }) => `sqlite:${path}`),
    z.strictObject({ kind: z.literal("postgres"), url: z.string() }).transform(({ url }) => url),
  ],
  EXPECTED,
);

export const storeSchema = (path: PathSchema) =>
  written
    .transform((value, context): StoreConfig => {
      if (/^postgres(ql)?:\/\//.test(value)) return { kind: "postgres", url: value };
      // Tools disagree on whether sqlite://a and sqlite:///a are relative, and a database in memory is not durable.
      const file = /^sqlite:(?!\/\/|:memory:)(\S.*)$/.exec(value)?.[1];
      if (file) return { kind: "sqlite", path: path.parse(file) };
      context.addIssue(EXPECTED);
      return z.NEVER;
    })
    .prefault("sqlite:.legate/legate.db");
