import { open } from "node:fs/promises";

/** Makes a file, or the names in a folder, durable. Windows syncs nothing that is open only for reading. */
export async function syncPath(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}
