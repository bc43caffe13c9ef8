import sql from "sql-template-tag";
import type { Change, Database } from "./database.js";

export async function readSetting(database: Database, name: string): Promise<string | undefined> {
  return (await database.read<{ value: string }>(sql`SELECT value FROM settings WHERE name = ${name}`))[0]?.value;
}

export const putSetting = (name: string, value: string): Change => ({
  query: sql`INSERT INTO settings VALUES (${name}, ${value}) ON CONFLICT (name) DO UPDATE SET value = excluded.value`,
});
