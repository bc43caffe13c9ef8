/**
 * Encrypts and authenticates stored data with a store's root keys. Each rotation of LEGATE_SECRET adds a root key,
 * which is used for all new data. Older keys are kept for existing files, audit records, callback URLs and stable
 * hashes.
 *
 * A sealed value starts with its key's index, as in `2.…`, or `2r.…` if it was re-encrypted. Index 0 has no prefix.
 */
import { KeyError } from "./errors.js";
import { Key } from "./key.js";

export interface RootKey {
  key: Key;
  /** When a rotation added the key. 0 for a store's first key. */
  since: number;
  /** When every node had stopped using the key and its values had been re-encrypted. */
  retiredAt?: number | undefined;
}

export interface UnlockedKeys {
  /** Oldest first. */
  roots: readonly RootKey[];
  /** The LEGATE_SECRET that the root keys are encrypted with. */
  lockedWith: Key;
  /** The new LEGATE_SECRET of a pending rotation, if this process has one. */
  next?: Key | undefined;
}

/** Tolerance for clock skew between nodes, wherever a time decides which key applies. */
const CLOCK_MARGIN_MS = 5 * 60_000;
const PREFIX = /^(\d+)(r?)\./;
const RESEALED = "resealed";

/** The root key that a rotation adds. It is derived, so a node with the new secret can decrypt without a refresh. */
export const nextRootKey = (current: Key, newSecret: Key): Key => current.combine(newSecret, "rotation");

export class Secret {
  #roots!: readonly RootKey[];
  /** The root keys, followed by the key that a pending rotation will add. */
  #openers!: readonly Key[];
  /** Identifies the LEGATE_SECRET that the root keys are encrypted with. Safe to store and to show. */
  fingerprint!: string;
  /** The key for short-lived values that are handed out, such as cookies. A rotation invalidates them all. */
  perishable!: Key;

  constructor(unlocked: UnlockedKeys) {
    this.update(unlocked);
  }

  update({ roots, lockedWith, next }: UnlockedKeys): void {
    this.#roots = roots;
    this.#openers = [...roots.map(({ key }) => key), ...(next ? [nextRootKey(this.current, next)] : [])];
    this.fingerprint = lockedWith.fingerprint;
    this.perishable = this.current.combine(lockedWith, "perishable");
  }

  /** The number of rotations so far. */
  get generation(): number {
    return this.#roots.length - 1;
  }

  get current(): Key {
    return this.#root(this.generation).key;
  }

  /** The store's first key, for values that must stay stable for as long as the store and its backups exist. */
  get permanent(): Key {
    return this.#root(0).key;
  }

  /** Returns a keyed hash function that rotations do not change, for effect keys, `once` keys and idempotency keys. */
  hasher(purpose: string): (text: string) => string {
    return this.permanent.hasher(purpose);
  }

  /** Returns the key for something created at `time`. Every node picks the same key, before and after a rotation. */
  keyFor(time: number): Key {
    return this.#roots.findLast(({ since }) => since + CLOCK_MARGIN_MS <= time)?.key ?? this.permanent;
  }

  /** Returns the subkeys for a purpose: first the one to encrypt with, then the others that data may be under. */
  keys(purpose: string): Buffer[] {
    return [...new Set([this.current, ...this.#openers.toReversed()])].map((key) => key.key(purpose));
  }

  /**
   * Whether `prove` returns `mac` for a key that was in use at `madeAt`. Without `madeAt`, retired keys are not
   * accepted. The comparison is not constant-time, so use it only for stored values.
   */
  verifies(mac: string, prove: (key: Key) => string, madeAt = Number.POSITIVE_INFINITY): boolean {
    return this.#openers.some((key, generation) => {
      const retiredAt = this.#roots[generation]?.retiredAt;
      return (retiredAt === undefined || madeAt <= retiredAt + CLOCK_MARGIN_MS) && prove(key) === mac;
    });
  }

  /** Encrypts with the current key. `open` needs the same `context`, so the value cannot be moved to another row. */
  seal(plaintext: string, context: string): string {
    return (this.generation > 0 ? `${this.generation}.` : "") + this.current.seal(plaintext, context);
  }

  /** Decrypts a value sealed with any root key, or throws CANNOT_OPEN. */
  open(sealed: string, context: string): string {
    const { key, body } = this.#parse(this.#unwrap(sealed));
    return key.open(body, context);
  }

  /** Like `open`, for values that grant access. Rejects values under a retired key, since that key may have leaked. */
  openTrusted(sealed: string, context: string): string {
    if (!this.#parse(sealed).isRetired) return this.open(sealed, context);
    throw new KeyError("CANNOT_OPEN", "A stored value is encrypted with a key from before the secret was rotated");
  }

  /**
   * Wraps a sealed value in a second layer under the current key, so its context need not be known. Returns undefined
   * if it is already under that key, or under a retired key, since wrapping would then make it trusted again.
   */
  reseal(sealed: string): string | undefined {
    const { key, isRetired } = this.#parse(sealed);
    if (key === this.current || isRetired) return undefined;
    return `${this.generation}r.${this.current.seal(this.#unwrap(sealed), RESEALED)}`;
  }

  #unwrap(sealed: string): string {
    const { key, body, isResealed } = this.#parse(sealed);
    return isResealed ? key.open(body, RESEALED) : sealed;
  }

  #parse(sealed: string) {
    const [prefix = "", number = "0", mark] = PREFIX.exec(sealed) ?? [];
    const generation = Number(number);
    const key = this.#openers[generation];
    if (!key) throw new KeyError("CANNOT_OPEN", "A value is encrypted with a newer key than this process has");
    const isRetired = this.#roots[generation]?.retiredAt !== undefined;
    return { key, body: sealed.slice(prefix.length), isResealed: mark === "r", isRetired };
  }

  #root(generation: number): RootKey {
    return this.#roots[generation] as RootKey;
  }
}

const LOCK = "root key";

export function lock(roots: readonly RootKey[], secret: Key): string {
  return secret.seal(JSON.stringify(roots.map((root) => ({ ...root, key: root.key.export() }))), LOCK);
}

/** Decrypts the root keys. Returns undefined if they were encrypted with another secret. */
export function unlock(locked: string, secret: Key): RootKey[] | undefined {
  let text: string;
  try {
    text = secret.open(locked, LOCK);
  } catch {
    return undefined;
  }
  // Format 9 stores a single key, not a JSON list.
  const stored: (Omit<RootKey, "key"> & { key: string })[] = text.startsWith("[")
    ? JSON.parse(text)
    : [{ key: text, since: 0 }];
  return stored.map((root) => ({ ...root, key: Key.parse(root.key) }));
}
