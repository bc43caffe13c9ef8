import { CodedError } from "../../protocol/errors.js";

/** Bytes from `start` up to, and not including, `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

export type Bytes = AsyncIterable<Uint8Array>;

/** Storage for encrypted blobs: a folder, PostgreSQL or S3. Methods throw UNAVAILABLE if it cannot be reached. */
export interface BlobBackend {
  /** Resolves once the whole blob is durable. A failure may leave partial data, which `delete` removes. */
  put(id: string, content: Bytes): Promise<void>;
  /** Yields fewer bytes than requested, or none, if the blob is truncated or missing. */
  get(id: string, range: ByteRange): Bytes;
  /** Removes a whole or partial blob. Does nothing if there is none. */
  delete(id: string): Promise<void>;
  close?(): Promise<void>;
}

export class BlobError extends CodedError<"BLOB_DAMAGED" | "BLOB_REMOVED" | "STORAGE_REFUSED"> {
  override readonly name = "BlobError";
}
