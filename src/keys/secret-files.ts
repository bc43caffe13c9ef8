import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

/** Reads a file, first creating it with mode 0600 if it is missing. Processes that race all read the same content. */
export function readOrCreate(path: string, create: () => string): string {
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const draft = `${path}.${randomUUID()}`;
    try {
      writeFileSync(draft, `${create()}\n`, { mode: 0o600, flag: "wx", flush: true });
      linkSync(draft, path);
    } catch (error) {
      if (!existsSync(path)) throw error;
    } finally {
      rmSync(draft, { force: true });
    }
    syncDirectory(dirname(path));
  }
  return readFileSync(path, "utf8").trim();
}

/** Replaces the file at `path` with the file `successor`, atomically and durably. */
export function replaceWith(path: string, successor: string): void {
  renameSync(successor, path);
  syncDirectory(dirname(path));
}

function syncDirectory(path: string): void {
  if (process.platform === "win32") return; // Windows cannot open a directory.
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
