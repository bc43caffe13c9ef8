/** Console sessions are stateless cookies, so a sign-out is stored until the cookie would have expired. */
import sql from "sql-template-tag";
import type { Principal } from "./audit-record.js";
import type { Database } from "./database.js";
import type { Storage } from "./store.js";

const signOutKey = (session: string) => `signed out ${session}`;

export async function signOut(
  { commits }: Storage,
  by: Principal & { credentialId: string; expiresAt: number },
): Promise<void> {
  const query = sql`INSERT INTO replays (key, expires_at) VALUES (${signOutKey(by.credentialId)}, ${by.expiresAt}) ON CONFLICT DO NOTHING`;
  await commits.commit([{ query }], [{ action: "console.sign_out", by }]);
}

export async function hasSignedOut(database: Database, session: string): Promise<boolean> {
  return (await database.read(sql`SELECT 1 FROM replays WHERE key = ${signOutKey(session)}`)).length > 0;
}
