import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { syncPath } from "../store/sync.js";

/** Creates a private folder atomically: `fill` writes to a temporary one, which is then renamed. Never overwrites. */
export async function makeFolder<T>(name: string, fill: (folder: string) => Promise<T>): Promise<T> {
  const path = resolve(name);
  if (existsSync(path))
    throw Object.assign(new Error(`${path} exists already. Choose a folder that does not exist yet`), {
      code: "EEXIST",
    });
  await mkdir(dirname(path), { recursive: true });
  const partial = await mkdtemp(`${path}.partial-`);
  try {
    const result = await fill(partial);
    await syncPath(partial);
    await rename(partial, path);
    await syncPath(dirname(path));
    return result;
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}
