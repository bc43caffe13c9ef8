/** Loads and refreshes the root keys, which are stored in one settings row, encrypted with LEGATE_SECRET. */
import sql from "sql-template-tag";
import { type Change, type Database, StoreError } from "../store/database.js";
import { getOrInitSetting, type OpenDatabaseOptions, openDatabase, type StoreLocation } from "../store/open.js";
import { Outage } from "../store/outage.js";
import { readSetting } from "../store/settings.js";
import { Key, newSecret } from "./key.js";
import { lock, type RootKey, Secret, type UnlockedKeys, unlock } from "./secret.js";
import { promoteNext, readSecrets, type SecretSource } from "./secret-source.js";

const ROW = "secret";

/** Opens a store and decrypts its root keys, creating the first for a new store. Throws if the secret is wrong. */
export async function openWithRootKeys(
  location: StoreLocation,
  { source, ...options }: OpenDatabaseOptions & { source: SecretSource },
): Promise<{ database: Database; rootKeys: RootKeys }> {
  const secret = "file" in source ? Key.fromFile(source.file) : (Key.parseList(source.text)[0] as Key);
  const database = await openDatabase(location, options);
  try {
    const locked = await getOrInitSetting(database, ROW, lock([{ key: Key.parse(newSecret()), since: 0 }], secret));
    const rootKeys = new RootKeys(database, source, locked);
    promoteNext(source, rootKeys.secret.fingerprint);
    return { database: rootKeys.fenced(), rootKeys };
  } catch (error) {
    await database.close();
    throw error;
  }
}

export async function readRootKeys(database: Database, source: SecretSource): Promise<RootKeys> {
  const locked = await readSetting(database, ROW);
  if (!locked) throw new StoreError("STORE_UNREADABLE", "No server has used this store yet");
  return new RootKeys(database, source, locked);
}

/** This process's copy of the root keys. `locked` is the encrypted row as it was last read. */
export class RootKeys {
  readonly secret: Secret;
  private unlocked: UnlockedKeys;
  /** Until this `performance.now()` time, a rotation would wait for this node, so commits need no fencing. */
  private awaitedUntil = 0;

  constructor(
    private readonly database: Database,
    readonly source: SecretSource,
    private locked: string,
  ) {
    this.unlocked = this.unlock(locked);
    this.secret = new Secret(this.unlocked);
  }

  get roots(): readonly RootKey[] {
    return this.unlocked.roots;
  }

  /** The fingerprint of the new secret, if this process has one that the store is not yet encrypted with. */
  get nextFingerprint(): string | undefined {
    return this.unlocked.next?.fingerprint;
  }

  /** Rereads the row and, with `rereadSource`, the secrets. Commits then skip fencing for `awaitedFor` ms. */
  async refresh({ awaitedFor, rereadSource }: { awaitedFor: number; rereadSource: boolean }): Promise<void> {
    const [began, known] = [performance.now(), this.locked];
    const locked = await getOrInitSetting(this.database, ROW, known);
    // A concurrent refresh has changed the keys, possibly to a newer state than the one read here.
    if (known !== this.locked) return;
    if (locked !== known || rereadSource) {
      this.awaitedUntil = 0;
      this.unlocked = this.unlock(locked);
      this.locked = locked;
      this.secret.update(this.unlocked);
    }
    this.awaitedUntil = began + awaitedFor;
  }

  /** Returns the change that stores new root keys. It is rejected if the row has changed since it was last read. */
  replace(roots: readonly RootKey[], secret = this.unlocked.lockedWith): Change {
    return this.write(lock(roots, secret));
  }

  /**
   * Wraps the database so that commits fail if the root keys have been rotated since they were read. A rotation waits
   * only for live nodes, so this stops a command or a stalled node from storing data under a retired key.
   */
  fenced(): Database {
    const { database } = this;
    const commit: Database["commit"] = async (batch) => {
      const refusals = await database.commit([...batch, [this.write(this.locked)]]);
      if (!refusals.some(({ write }) => write === batch.length)) return refusals;
      const outage = new Outage("rotated", undefined);
      database.health?.failed(outage);
      throw outage;
    };
    return {
      ...database,
      commit: (batch) => (performance.now() < this.awaitedUntil ? database.commit(batch) : commit(batch)),
    };
  }

  private write(locked: string): Change {
    const query = sql`UPDATE settings SET value = ${locked} WHERE name = ${ROW} AND value = ${this.locked}`;
    return { query, required: true };
  }

  private unlock(locked: string): UnlockedKeys {
    const secrets = readSecrets(this.source);
    for (const lockedWith of secrets) {
      const roots = unlock(locked, lockedWith);
      if (roots) return { roots, lockedWith, next: lockedWith === secrets[0] ? undefined : secrets[0] };
    }
    throw new StoreError("WRONG_SECRET", "This store is locked with another secret. Set LEGATE_SECRET to that one");
  }
}
