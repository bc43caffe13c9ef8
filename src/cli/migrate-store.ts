/** `legate migrate-store`: copies a SQLite store into PostgreSQL. */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { storeSchema } from "../config/store.js";
import { importSqlite } from "../store/postgres/import.js";
import { UsageError } from "./errors.js";
import type { CommonFlags } from "./options.js";
import { report } from "./output/print.js";
import { withProgress } from "./output/progress.js";

export async function run(from: string, to: string, options: CommonFlags): Promise<void> {
  const schema = storeSchema(z.string().transform((path) => resolve(path)));
  const [source, target] = [schema.safeParse(from).data, schema.safeParse(to).data];
  if (source?.kind !== "sqlite")
    throw new UsageError("FROM must be sqlite: and a path, such as sqlite:.legate/legate.db");
  if (target?.kind !== "postgres") throw new UsageError("TO must be a postgres:// URL");
  if (!existsSync(source.path)) throw new UsageError(`There is no store at ${source.path}`);

  const counts = [...(await withProgress("Copying", importSqlite({ path: source.path, url: target.url })))];
  const file = join(dirname(source.path), "secret");
  const secret = existsSync(file)
    ? `the content of ${file}, unless the server was given another`
    : "the server's secret";
  await report(
    options,
    { copied: Object.fromEntries(counts) },
    ...counts.map(([table, rows]) => `${`${rows}`.padStart(12)}  ${table}`),
    `\nCopied. Set store to the PostgreSQL URL, and LEGATE_SECRET to ${secret}.`,
    "The SQLite file now refuses to serve, since its unfinished tasks would run in both places.",
  );
}
