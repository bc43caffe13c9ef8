/** Bytes from `start` up to, and not including, `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

export type Bytes = AsyncIterable<Uint8Array>;

/** A place for sealed bytes. One that cannot be reached just now throws UNAVAILABLE. */
export interface Backend {
  /** Resolves once all of it is durable. After a failure some of it may be left, for `delete`. */
  put(id: string, content: Bytes): Promise<void>;
  /** Gives fewer bytes, or none, where the blob is short or missing. */
  get(id: string, range: ByteRange): Bytes;
  /** Removes a blob, or what there is of it, if anything. */
  delete(id: string): Promise<void>;
  close?(): Promise<void>;
}

export class BlobError extends Error {
  override readonly name = "BlobError";

  constructor(
    readonly code: "BLOB_DAMAGED" | "BLOB_REMOVED" | "STORAGE_REFUSED",
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
