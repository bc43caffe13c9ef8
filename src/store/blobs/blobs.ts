/**
 * Encrypts files at rest. Each file is a sequence of AES-256-GCM segments under its own key. A segment's nonce holds
 * its index and a last-segment flag, so any range can be read alone, and reordering or truncation is detected.
 */
import { createCipheriv, createDecipheriv, createHmac } from "node:crypto";
import { type BlobBackend, BlobError, type ByteRange, type Bytes } from "./backend.js";
import { splitIntoPieces } from "./pieces.js";

export interface StoredBlob {
  id: string;
  /** The plaintext size in bytes. */
  size: number;
}

export interface BlobsOptions {
  /** Returns the key to encrypt with, followed by the older keys that existing blobs may be under. */
  keys(): Buffer[];
  /** Called on first use. */
  open(): Promise<BlobBackend>;
  /** Polled during a long read, since an open file or an S3 response keeps returning a blob after its deletion. */
  isKept?: ((id: string) => Promise<boolean>) | undefined;
}

const RECHECK_MS = 1000;
const SEGMENT = 256 * 1024;
const TAG = 16;
const SEALED_SEGMENT = SEGMENT + TAG;

const countSegments = (size: number) => Math.max(1, Math.ceil(size / SEGMENT));
const sealedSize = (size: number) => size + countSegments(size) * TAG;

function segmentNonce(number: number, last: boolean): Buffer {
  const nonce = Buffer.alloc(12);
  nonce.writeUIntBE(number, 5, 6);
  nonce[11] = Number(last);
  return nonce;
}

/** Decrypts a segment with the first key that works, and removes the keys that failed from `keys`. */
function openSegment(keys: Buffer[], nonce: Buffer, bytes: Uint8Array): Buffer | undefined {
  for (; keys[0]; keys.shift()) {
    const decipher = createDecipheriv("aes-256-gcm", keys[0], nonce, { authTagLength: TAG });
    const content = decipher.setAuthTag(bytes.subarray(-TAG)).update(bytes.subarray(0, -TAG));
    try {
      decipher.final();
      return content;
    } catch {
      // Try the next key: the blob may predate a rotation of the secret.
    }
  }
  return undefined;
}

export class Blobs {
  #opened: Promise<BlobBackend> | undefined;

  constructor(private readonly options: BlobsOptions) {}

  /** Resolves once the blob is durable. The key is derived from the id, so never reuse an id for other content. */
  async put(id: string, content: Bytes): Promise<StoredBlob> {
    const key = this.#keysFor(id)[0] as Buffer;
    let size = 0;
    async function* sealed() {
      for await (const { bytes, number, last } of splitIntoPieces(content, SEGMENT)) {
        const cipher = createCipheriv("aes-256-gcm", key, segmentNonce(number, last));
        size += bytes.length;
        yield cipher.update(bytes);
        yield Buffer.concat([cipher.final(), cipher.getAuthTag()]);
      }
    }
    await (await this.#backend()).put(id, sealed());
    return { id, size };
  }

  /** Yields only authenticated bytes, and throws BLOB_DAMAGED if authentication fails. */
  async *get({ id, size }: StoredBlob, { start, end }: ByteRange = { start: 0, end: size }): AsyncGenerator<Buffer> {
    const keys = this.#keysFor(id);
    const first = Math.floor(start / SEGMENT);
    const range = {
      start: first * SEALED_SEGMENT,
      end: Math.min(countSegments(end) * SEALED_SEGMENT, sealedSize(size)),
    };
    for await (const { bytes, number } of splitIntoPieces(this.#sealed(id, range), SEALED_SEGMENT)) {
      const segment = first + number;
      const content = openSegment(keys, segmentNonce(segment, segment === countSegments(size) - 1), bytes);
      if (!content) throw new BlobError("BLOB_DAMAGED", `The stored file ${id} was changed. Restore it from a backup`);
      yield content.subarray(Math.max(0, start - segment * SEGMENT), end - segment * SEGMENT);
    }
  }

  async delete(id: string): Promise<void> {
    await (await this.#backend()).delete(id);
  }

  /** Copies a blob without decrypting it, replacing any blob with the same id in the target. */
  async copy({ id, size }: StoredBlob, target: BlobBackend): Promise<void> {
    await target.delete(id);
    await target.put(id, this.#sealed(id, { start: 0, end: sealedSize(size) }));
  }

  async close(): Promise<void> {
    await (await this.#opened)?.close?.();
  }

  async *#sealed(id: string, range: ByteRange): Bytes {
    const { isKept } = this.options;
    let missing = range.end - range.start;
    let checkedAt = performance.now();
    for await (const chunk of (await this.#backend()).get(id, range)) {
      if (isKept && performance.now() - checkedAt > RECHECK_MS) {
        if (!(await isKept(id))) throw new BlobError("BLOB_REMOVED", `The file ${id} was removed during a read`);
        checkedAt = performance.now();
      }
      missing -= chunk.length;
      yield chunk;
    }
    if (missing === 0) return;
    throw new BlobError(
      "BLOB_DAMAGED",
      `The stored file ${id} is missing or cut short. Check files.folder or files.s3`,
    );
  }

  #backend(): Promise<BlobBackend> {
    this.#opened ??= this.options.open();
    return this.#opened;
  }

  #keysFor(id: string): Buffer[] {
    return this.options.keys().map((key) => createHmac("sha256", key).update(id).digest());
  }
}
