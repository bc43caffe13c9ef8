import { accessSync, constants, statfsSync } from "node:fs";
import { dirname } from "node:path";
import type { Trouble } from "../outage.js";

/** The least room in which SQLite can grow one of its files. */
const LEAST_ROOM = 64 * 1024;

/** What an error's code says of the disk or the file at `path`. Gives nothing for the fault of one statement. */
export function troubleOf(code: string, path: string): Trouble | undefined {
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(code)) return "full";
  if (/^(SQLITE_READONLY|EROFS|EACCES)/.test(code)) return "readOnly";
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return "damaged";
  if (/^SQLITE_(BUSY|PROTOCOL)/.test(code)) return "busy";
  return /^SQLITE_(IOERR|CANTOPEN|NOMEM)/.test(code) ? troubleIn(dirname(path)) : undefined;
}

/** These codes hide the system's error, so the folder is asked. */
function troubleIn(folder: string): Trouble {
  try {
    accessSync(folder, constants.W_OK);
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize < LEAST_ROOM ? "full" : "failing";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT" ? "moved" : "readOnly";
  }
}
