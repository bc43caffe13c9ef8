import { randomUUID } from "node:crypto";

let prefix = { time: 0, text: "" };

/** Returns a UUIDv7. These sort by creation time, so inserts go to the end of an index. */
export function newId(): string {
  const time = Date.now();
  if (time !== prefix.time) prefix = { time, text: `${idAt(time)}-7` };
  return prefix.text + randomUUID().slice(15);
}

/** Returns an id prefix that sorts above all ids created before `time`, and below all later ones. */
export function idAt(time: number): string {
  const hex = Math.min(Math.max(Math.floor(time), 0), 2 ** 48 - 1)
    .toString(16)
    .padStart(12, "0");
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}

export const idTime = (id: string): number => Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);

/** Whether text from a caller has the form of an id, and so is safe to look up. */
export const isId = (text: string): boolean => /^[0-9a-f-]{36}$/.test(text);
