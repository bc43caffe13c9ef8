import { open } from "node:fs/promises";

/** Calls fsync on a file or folder. Skipped on Windows, which cannot sync a read-only handle. */
export async function syncPath(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}
