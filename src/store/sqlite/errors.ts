import { accessSync, constants, statfsSync } from "node:fs";
import { dirname } from "node:path";
import type { OutageKind } from "../outage.js";

/** With less free space than this, the disk counts as full. */
const MIN_FREE_BYTES = 64 * 1024;

/** Returns the kind of outage that an error code indicates, or undefined if only one statement failed. */
export function classifyError(code: string, path: string): OutageKind | undefined {
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(code)) return "full";
  if (/^(SQLITE_READONLY|EROFS|EACCES)/.test(code)) return "readOnly";
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return "damaged";
  if (/^SQLITE_(BUSY|PROTOCOL)/.test(code)) return "busy";
  return /^SQLITE_(IOERR|CANTOPEN|NOMEM)/.test(code) ? diagnoseFolder(dirname(path)) : undefined;
}

/** SQLite's generic I/O codes hide the OS error, so inspect the folder to find the cause. */
function diagnoseFolder(folder: string): OutageKind {
  try {
    accessSync(folder, constants.W_OK);
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize < MIN_FREE_BYTES ? "full" : "failing";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT" ? "moved" : "readOnly";
  }
}
