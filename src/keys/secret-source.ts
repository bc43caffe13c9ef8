/** Where LEGATE_SECRET comes from: the configuration, or a file beside a SQLite store. */
import { existsSync, readFileSync } from "node:fs";
import { KeyError } from "./errors.js";
import { Key } from "./key.js";
import { readOrCreate, replaceWith } from "./secret-files.js";

/** The value of LEGATE_SECRET, or the path of a file that holds it and is created on first use. */
export type SecretSource = { text: string } | { file: string };

/** The new secret is written here before the store is encrypted with it, so that a crash cannot lose it. */
const nextFile = (file: string) => `${file}.next`;

/** The old secret is kept here, since older backups and any other store in the folder still need it. */
export const retiredFile = (file: string, fingerprint: string) => `${file}.${fingerprint}.old`;

/** Returns the source's current secrets. During a rotation the new secret is first. */
export function readSecrets(source: SecretSource): Key[] {
  if ("text" in source) return Key.parseList(source.text);
  // Read the `.next` file first, since a rotation ends by renaming it to the main file.
  const next = readNext(source.file);
  return [...(next ? [next] : []), Key.fromFile(source.file)];
}

/** Returns the secret to rotate to: NEW of `NEW,OLD`, or for a file source a generated one. */
export function readNewSecret(source: SecretSource): Key {
  if ("file" in source) return Key.fromFile(nextFile(source.file));
  const [next, old] = Key.parseList(source.text);
  if (next && old) return next;
  throw new KeyError("INVALID_SECRET", "First set LEGATE_SECRET to NEW,OLD on every node and for this command");
}

/** For a file source, replaces the old secret with the new one if the store is now encrypted with the new one. */
export function promoteNext(source: SecretSource, lockedWith: string): void {
  if (!("file" in source) || readNext(source.file)?.fingerprint !== lockedWith) return;
  const { file } = source;
  const old = Key.fromFile(file);
  readOrCreate(retiredFile(file, old.fingerprint), () => old.export());
  replaceWith(file, nextFile(file));
}

function readNext(file: string): Key | undefined {
  const path = nextFile(file);
  return existsSync(path) ? Key.parse(readFileSync(path, "utf8"), path) : undefined;
}
