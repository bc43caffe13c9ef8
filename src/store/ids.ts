import { randomUUID } from "node:crypto";

let prefix = { time: 0, text: "" };

/** A UUIDv7. Ids made close in time sort together, so an index on them grows at one end. */
export function newId(): string {
  const time = Date.now();
  if (time !== prefix.time) {
    const hex = time.toString(16).padStart(12, "0");
    prefix = { time, text: `${hex.slice(0, 8)}-${hex.slice(8)}-7` };
  }
  return prefix.text + randomUUID().slice(15);
}

/** Whether a caller's text could be one of Legate's ids, and is safe to look up. */
export const isId = (text: string): boolean => /^[0-9a-f-]{36}$/.test(text);
