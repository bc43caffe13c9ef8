import { createReadStream } from "node:fs";
import { mkdir, open, unlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Backend } from "./backend.js";

const READ_BYTES = 256 * 1024;

/** A file for each blob, spread over 256 subfolders by the random end of its id. */
export function folderBackend(root: string): Backend {
  const pathOf = (id: string) => join(root, id.slice(-2), id);
  return {
    async put(id, content) {
      const path = pathOf(id);
      const made = await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      const file = await open(path, "wx", 0o600);
      try {
        await writeFile(file, content);
        await file.sync();
      } finally {
        await file.close();
      }
      // Another put may have made these folders a moment ago, and not have synced them yet.
      const top = dirname(made && made.length < root.length ? made : root);
      for (let entry = path; entry !== top; entry = dirname(entry)) await syncFolder(dirname(entry));
    },

    async *get(id, { start, end }) {
      try {
        yield* createReadStream(pathOf(id), { start, end: end - 1, highWaterMark: READ_BYTES });
      } catch (error) {
        unlessMissing(error);
      }
    },

    delete: (id) => unlink(pathOf(id)).then(() => syncFolder(dirname(pathOf(id))), unlessMissing),
  };
}

function unlessMissing(error: unknown): void {
  if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
}

/** Makes the names in a folder durable. Windows cannot sync a folder, and journals its names itself. */
async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}
