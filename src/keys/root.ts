/** The root key lives in the store, locked with LEGATE_SECRET. A change of secret therefore rewrites one row. */
import { existsSync, readFileSync } from "node:fs";
import sql from "sql-template-tag";
import { type Database, StoreError } from "../store/database.js";
import { type OpenOptions, openDatabase, remember, type StoreLocation } from "../store/open.js";
import type { Storage } from "../store/store.js";
import { KeyError } from "./errors.js";
import { readOrCreate, replaceWith } from "./files.js";
import { newSecret, Secret } from "./secret.js";

/** The text of LEGATE_SECRET, or the file that holds it, which is made on first use. */
export type SecretSource = { text: string } | { file: string };

export interface Rotation {
  /** Of the new secret. */
  fingerprint: string;
  /** False if the store was locked with it already. */
  changed: boolean;
  /** Whether the old secret is the root key itself, and so still opens what is sealed. */
  rootExposed: boolean;
}

const ROW = "secret";

/** Holds a file's new secret from before the store is locked with it, so that no crash can lose it. */
const nextOf = (file: string) => `${file}.next`;

/** Holds a file's earlier secret, which still locks the backups of its time and any other store in the folder. */
export const retiredOf = (file: string, { fingerprint }: Secret) => `${file}.${fingerprint}.old`;

/** Opens a store and its root key, which a new store is given. Refuses secrets that do not unlock it. */
export async function openLocked(
  location: StoreLocation,
  { source, ...options }: OpenOptions & { source: SecretSource },
): Promise<{ database: Database; secret: Secret }> {
  const secrets = "text" in source ? Secret.parseList(source.text) : [Secret.fromFile(source.file)];
  const database = await openDatabase(location, options);
  try {
    const locked = await remember(database, ROW, (secrets[0] as Secret).lock(Secret.parse(newSecret())));
    const secret =
      secrets.map((one) => one.unlock(locked)).find(Boolean) ??
      ("file" in source ? adoptNext(source.file, locked) : undefined);
    if (secret) return { database, secret };
    throw new StoreError("WRONG_SECRET", "This store is locked with another secret. Set LEGATE_SECRET to that one");
  } catch (error) {
    await database.close();
    throw error;
  }
}

/**
 * Locks the root key with the first secret of a list, or with a new one that then replaces a file's. Running nodes hold
 * the root key itself, so they go on. It is safe to run again, however far it got.
 */
export async function rotateSecret(storage: Storage & { secret: Secret }, source: SecretSource): Promise<Rotation> {
  const { database, commits, secret } = storage;
  // Read before the new secret is, so that of two rotations at once only one can lock the store.
  const was = await remember(database, ROW, "");
  let locked = was;
  const next = successor(source);
  if (!next.unlock(locked)) {
    locked = next.lock(secret);
    const query = sql`UPDATE settings SET value = ${locked} WHERE name = ${ROW} AND value = ${was}`;
    const record = { action: "secret.rotate", detail: { fingerprint: next.fingerprint } };
    if (await commits.commit([{ query, required: true }], [record])) {
      throw new KeyError("INVALID_SECRET", "Another command is rotating the secret");
    }
  }
  if ("file" in source) adoptNext(source.file, locked);
  const changed = locked !== was;
  return { fingerprint: next.fingerprint, changed, rootExposed: changed && was === secret.fingerprint };
}

function successor(source: SecretSource): Secret {
  if ("file" in source) return Secret.fromFile(nextOf(source.file));
  const [next, old] = Secret.parseList(source.text);
  if (next && old) return next;
  throw new KeyError("INVALID_SECRET", "First set LEGATE_SECRET to NEW,OLD on every node and for this command");
}

/** Ends a rotation that has reached the store. */
function adoptNext(file: string, locked: string): Secret | undefined {
  const next = nextOf(file);
  const root = existsSync(next) ? Secret.parse(readFileSync(next, "utf8"), next).unlock(locked) : undefined;
  if (!root) return undefined;
  const old = readFileSync(file, "utf8").trim();
  readOrCreate(retiredOf(file, Secret.parse(old, file)), () => old);
  replaceWith(file, next);
  return root;
}
