import { createReadStream } from "node:fs";
import { mkdir, open, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Outage } from "../outage.js";
import { syncPath } from "../sync.js";
import { type BlobBackend, BlobError } from "./backend.js";

const READ_BYTES = 256 * 1024;

/** Stores each blob as a file, in one of 256 subfolders chosen by the last two characters of its id. */
export function folderBackend(root: string): BlobBackend {
  const blobPath = (id: string) => join(root, id.slice(-2), id);
  return {
    async put(id, content) {
      const path = blobPath(id);
      let begun = false;
      // Applied to file system errors only. Errors from `content` are passed on unchanged.
      const fail = (cause: NodeJS.ErrnoException) => Promise.reject(toStorageError(root, cause, begun));
      const made = await mkdir(dirname(path), { recursive: true, mode: 0o700 }).catch(fail);
      const file = await open(path, "ax", 0o600).catch(fail);
      try {
        for await (const chunk of content) {
          await file.appendFile(chunk).catch(fail);
          begun = true;
        }
        await file.sync().catch(fail);
      } finally {
        await file.close();
      }
      // Sync every parent folder: a concurrent put may have created them and not synced them yet.
      const top = dirname(made && made.length < root.length ? made : root);
      for (let entry = path; entry !== top; entry = dirname(entry)) await syncPath(dirname(entry)).catch(fail);
    },

    async *get(id, { start, end }) {
      try {
        yield* createReadStream(blobPath(id), { start, end: end - 1, highWaterMark: READ_BYTES });
      } catch (error) {
        ignoreMissing(error);
      }
    },

    delete: (id) => unlink(blobPath(id)).then(() => syncPath(dirname(blobPath(id))), ignoreMissing),
  };
}

function ignoreMissing(error: unknown): void {
  if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
}

/** A disk that was already full is an outage. A file that fills the disk is not, since a retry would fill it again. */
function toStorageError(root: string, cause: NodeJS.ErrnoException, begun: boolean): Error {
  if (!begun && /^(ENOSPC|EDQUOT|EFBIG)$/.test(cause.code ?? "")) return new Outage("full", cause);
  return new BlobError("STORAGE_REFUSED", `A file cannot be stored in ${root}`, { cause });
}
