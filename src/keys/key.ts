import { createCipheriv, createDecipheriv, createHmac, hash, hkdfSync, randomBytes } from "node:crypto";
import { KeyError } from "./errors.js";
import { readOrCreate } from "./secret-files.js";

const SALT_BYTES = 24;
const TAG_BYTES = 16;
/** Every sealed value is encrypted with its own key, so a constant nonce is safe. */
const NONCE = Buffer.alloc(12);

export const newSecret = (): string => randomBytes(32).toString("base64url");

/** A 32-byte master key: LEGATE_SECRET, or one of a store's root keys. A subkey is derived for each purpose. */
export class Key {
  readonly #root: Buffer;
  readonly #keys = new Map<string, Buffer>();
  /** Identifies the key. Safe to store and to show. */
  readonly fingerprint: string;

  private constructor(root: Buffer) {
    this.#root = root;
    this.fingerprint = this.#derive("fingerprint").toString("base64url", 0, 12);
  }

  /** Parses 32 bytes in base64url. `source` says in the error message where the text came from. */
  static parse(text: string, source = "LEGATE_SECRET"): Key {
    const encoded = text.trim();
    if (!/^[\w+/-]{43}=?$/.test(encoded)) {
      const command = `node -p "crypto.randomBytes(32).toString('base64url')"`;
      throw new KeyError("INVALID_SECRET", `${source} must be 32 random bytes in base64url. Make one with: ${command}`);
    }
    return new Key(Buffer.from(encoded, "base64url"));
  }

  /** Parses one secret or, during a rotation, `NEW,OLD`. */
  static parseList(text: string, source?: string): Key[] {
    return text.split(",").map((one) => Key.parse(one, source));
  }

  /** Reads the secret in a file, creating the file with a random secret if it is missing. */
  static fromFile(path: string): Key {
    return Key.parse(readOrCreate(path, newSecret), path);
  }

  export(): string {
    return this.#root.toString("base64url");
  }

  /** Derives a key that can only be computed from both this key and `other`. */
  combine(other: Key, purpose: string): Key {
    return new Key(this.#sealingKey(other.#derive(purpose)));
  }

  /** Returns the 32-byte subkey for a purpose. */
  key(purpose: string): Buffer {
    return Buffer.from(this.#derive(`key:${purpose}`));
  }

  /** Returns a fast keyed hash function. It hashes UTF-8 text to 22 characters of base64url, at least 128 bits. */
  hasher(purpose: string): (text: string) => string {
    // The key has a fixed length and the digest is truncated to half, which prevents length extension.
    const key = this.#derive(`hash:${purpose}`).toString("base64url", 0, 24);
    return (text) => hash("sha256", key + text, "base64url").slice(0, 22);
  }

  /** HMAC-SHA256, in base64url. */
  mac(purpose: string, text: string): string {
    return createHmac("sha256", this.#derive(`mac:${purpose}`))
      .update(text)
      .digest("base64url");
  }

  /** Encrypts with AES-256-GCM. Decryption needs the same `context`, so the value cannot be moved to another row. */
  seal(plaintext: string, context: string): string {
    const salt = randomBytes(SALT_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#sealingKey(salt), NONCE).setAAD(Buffer.from(context));
    const sealed = [salt, cipher.update(plaintext, "utf8"), cipher.final(), cipher.getAuthTag()];
    return Buffer.concat(sealed).toString("base64url");
  }

  /** Decrypts the result of `seal`, or throws CANNOT_OPEN. */
  open(sealed: string, context: string): string {
    const bytes = Buffer.from(sealed, "base64url");
    try {
      const key = this.#sealingKey(bytes.subarray(0, SALT_BYTES));
      const cipher = createDecipheriv("aes-256-gcm", key, NONCE, { authTagLength: TAG_BYTES });
      cipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(SALT_BYTES).subarray(-TAG_BYTES));
      return Buffer.concat([cipher.update(bytes.subarray(SALT_BYTES, -TAG_BYTES)), cipher.final()]).toString();
    } catch (cause) {
      throw new KeyError("CANNOT_OPEN", "An encrypted value was modified, or belongs to another store", { cause });
    }
  }

  /** Deriving a key for each value avoids GCM's limit of 2^32 random nonces under one key. */
  #sealingKey(salt: Buffer): Buffer {
    return createHmac("sha256", this.#derive("seal")).update(salt).digest();
  }

  #derive(label: string): Buffer {
    let key = this.#keys.get(label);
    if (!key) {
      key = Buffer.from(hkdfSync("sha256", this.#root, "legate", label, 32));
      this.#keys.set(label, key);
    }
    return key;
  }
}
