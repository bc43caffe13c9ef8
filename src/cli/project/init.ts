import { existsSync, readFileSync } from "node:fs";
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../errors.js";
import { manifest, OWN_FOLDER } from "../manifest.js";
import type { Options } from "../options.js";
import { report } from "../output/print.js";
import { shellWord } from "../output/text.js";
import { IGNORED, projectFiles } from "./template.js";

export async function init(folder: string, options: Options): Promise<void> {
  const name =
    basename(resolve(folder))
      .toLowerCase()
      .replace(/[^a-z\d]+/g, "-")
      .slice(0, 64)
      .replace(/^-|-$/g, "") || "agent";
  const files = projectFiles({ name, legate: dependencyOn(OWN_FOLDER) });
  const taken = Object.keys(files).filter((file) => existsSync(join(folder, file)));
  if (taken.length > 0) {
    throw new UsageError(
      `Nothing was written, since this would replace ${taken.join(", ")}. Name a new folder: legate init FOLDER`,
    );
  }
  await mkdir(folder, { recursive: true });
  for (const [file, content] of Object.entries(files)) await writeFile(join(folder, file), content, { flag: "wx" });
  // A new repository often has one already, and .legate holds secrets.
  const ignore = join(folder, ".gitignore");
  await appendFile(ignore, existsSync(ignore) ? `\n${IGNORED}` : IGNORED);

  const written = [...Object.keys(files), ".gitignore"];
  const steps = [
    ...(resolve(folder) === process.cwd() ? [] : [`cd ${shellWord(folder)}`]),
    "npm install",
    "npm test",
    "npx legate serve --watch",
    'npx legate send http://127.0.0.1:4100 "Ada"    # in a second terminal',
  ];
  await report(
    options,
    { folder: resolve(folder), files: written },
    `Wrote ${written.join(", ")}. Next:\n`,
    ...steps.map((step) => `  ${step}`),
  );
}

/** What to depend on so as to get the copy in `folder`: its version only if that copy came from a registry. */
export function dependencyOn(folder: string): string {
  const modules = dirname(folder);
  const lockfile = join(modules, ".package-lock.json");
  const installed =
    existsSync(lockfile) && JSON.parse(readFileSync(lockfile, "utf8")).packages?.[`node_modules/${basename(folder)}`];
  const source: string | undefined = installed?.resolved;
  if (installed && (source === undefined || /^https?:.*\/-\/legate-[^/]+\.tgz$/.test(source)))
    return `^${manifest.version}`;
  if (source && !source.startsWith("file:")) return source;
  // The archive outlives a folder in npx's cache.
  const archive = source && resolve(dirname(modules), source.slice("file:".length));
  return `file:${archive && existsSync(archive) ? archive : folder}`;
}
