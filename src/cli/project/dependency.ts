import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { manifest } from "../manifest.js";

interface Installation {
  /** Where the lockfile says that the package came from. Absent for a registry. */
  source: string | undefined;
  /** The folder that a `file:` source is relative to. */
  project: string;
}

/** Returns the package.json specifier that installs the copy of Legate in `folder`: a version, a URL or a path. */
export function findDependencySpecifier(folder: string): string {
  const installation = readNpmLock(folder) ?? readPnpmLock(folder);
  if (!installation) return `file:${folder}`;
  const { source, project } = installation;
  if (source === undefined || /^https?:.*\/-\/legate-[^/]+\.tgz$/.test(source)) return `^${manifest.version}`;
  if (!source.startsWith("file:")) return source;
  // Prefer the archive, which outlives a folder in the cache of npx or pnpm dlx.
  const archive = resolve(project, source.slice("file:".length));
  return `file:${existsSync(archive) ? archive : folder}`;
}

function readNpmLock(folder: string): Installation | undefined {
  const lockfile = join(folder, "../.package-lock.json");
  if (!existsSync(lockfile)) return undefined;
  const entry = JSON.parse(readFileSync(lockfile, "utf8")).packages?.[`node_modules/${basename(folder)}`];
  return entry && { source: entry.resolved, project: resolve(folder, "../..") };
}

/** pnpm keeps a package in node_modules/.pnpm/NAME@VERSION/node_modules/NAME. */
function readPnpmLock(folder: string): Installation | undefined {
  const lockfile = join(folder, "../../../lock.yaml");
  const version = existsSync(lockfile) && /^ {2}'?legate@(.+?)'?:$/m.exec(readFileSync(lockfile, "utf8"))?.[1];
  if (!version) return undefined;
  return { source: /^\d/.test(version) ? undefined : version, project: resolve(dirname(lockfile), "../..") };
}
