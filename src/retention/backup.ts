import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import Sqlite from "better-sqlite3";
import { openBlobs } from "../deployment/blobs.js";
import type { Deployment } from "../deployment/deployment.js";
import { KeyError } from "../keys/errors.js";
import { Key } from "../keys/key.js";
import { unlock } from "../keys/secret.js";
import type { StoredBlob } from "../store/blobs/blobs.js";
import { folderBackend } from "../store/blobs/folder.js";
import { findKeptFile } from "../store/files.js";
import { recordRestore } from "../store/restore/restores.js";
import { syncPath } from "../store/sync.js";
import { makeFolder } from "./atomic-folder.js";

export interface BackupOptions {
  /** The SQLite file. */
  store: string;
  folder: string;
  /** Written next to the copy, where a server looks for it. Of `NEW,OLD`, only the secret that fits is written. */
  secret?: string | undefined;
}

/** Copies a snapshot of a SQLite store and its files into a new folder, from which a server can run. */
export function backUp(deployment: Deployment, { store, folder, secret }: BackupOptions) {
  return makeFolder(folder, async (partial) => {
    const path = join(partial, basename(store));
    await writeFile(path, "", { mode: 0o600 });
    const source = new Sqlite(store, { readonly: true });
    try {
      // VACUUM INTO is one read transaction, so it blocks no writer. Unlike a page copy, it omits deleted rows.
      source.prepare("VACUUM INTO ?").run(path);
    } finally {
      source.close();
    }
    const copy = new Sqlite(path);
    try {
      // Serving from the copy is a restore, so record one in advance.
      for (const { sql, values } of recordRestore("backup")) copy.prepare(sql).run(...values);
      const tasks = copy.prepare("SELECT count(*) FROM tasks").pluck().get() as number;
      if (secret !== undefined)
        await writeFile(join(partial, "secret"), findMatchingSecret(copy, secret), { mode: 0o600, flush: true });
      const files = await copyFiles(deployment, copy, join(partial, "files"));
      return { tasks, ...files };
    } finally {
      copy.close();
      await syncPath(path);
    }
  });
}

function findMatchingSecret(copy: Sqlite.Database, secrets: string): string {
  const locked = copy.prepare("SELECT value FROM settings WHERE name = 'secret'").pluck().get() as string;
  const secret = secrets.split(",").find((one) => unlock(locked, Key.parse(one)));
  if (secret) return secret;
  throw new KeyError("INVALID_SECRET", "The secret was rotated as the backup began. Run it again");
}

async function copyFiles(deployment: Deployment, copy: Sqlite.Database, folder: string) {
  const target = folderBackend(folder);
  const blobs = openBlobs(deployment.config, deployment);
  const gone: string[] = [];
  let files = 0;
  try {
    for (const file of copy.prepare<[], StoredBlob>("SELECT id, size FROM files WHERE state = 'kept'").iterate()) {
      try {
        await blobs.copy(file, target);
        files++;
      } catch (error) {
        // A file may have been deleted since the snapshot. If the live store still lists it, the error is real.
        if (await findKeptFile(deployment.database, file.id)) throw error;
        await target.delete(file.id);
        gone.push(file.id);
      }
    }
  } finally {
    await blobs.close();
  }
  for (const id of gone) copy.prepare("DELETE FROM files WHERE id = ?").run(id);
  return { files, filesGone: gone.length };
}
