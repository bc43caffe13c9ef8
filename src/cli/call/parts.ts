/** Converts files and JSON to message parts, and parts to printed text and saved files. */
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, join, parse } from "node:path";
import mime from "mime/lite";
import type { Json, Part } from "../../protocol/types.js";
import { UsageError } from "../errors.js";
import { jsonOption } from "../options.js";
import { note } from "../output/print.js";
import { escapeLine, escapeText, toSafeJson } from "../output/text.js";

/** A file is sent inside the message, as base64. */
const MAX_FILE_BYTES = 64 * 2 ** 20;

export const dataPart = async (json: string): Promise<Part> => ({ data: (await jsonOption("--data", json)) as Json });

export async function filePart(source: string): Promise<Part> {
  const url = /^https?:\/\//i.test(source) ? URL.parse(source) : undefined;
  const filename = basename(url?.pathname ?? source);
  const mediaType = mime.getType(filename) ?? "application/octet-stream";
  if (url) return { url: url.href, filename, mediaType };
  const found = await stat(source).catch(() => undefined);
  if (!found || found.isDirectory()) throw new UsageError(`There is no file ${source}`);
  if (found.size > MAX_FILE_BYTES) throw new UsageError(`${source} is larger than 64 MiB. Give --file its URL instead`);
  return { raw: await readFile(source, "base64"), filename, mediaType };
}

/** Formats a part for the terminal. Every kind but text ends with a line break. */
export function showPart({ text, data, raw, url, filename, mediaType }: Part): string {
  if (text !== undefined) return escapeText(text);
  if (raw === undefined && url === undefined) return `${toSafeJson(data, 2)}\n`;
  const place = url ?? `${Buffer.byteLength(raw ?? "", "base64").toLocaleString("en")} bytes`;
  return `${escapeLine(`[file ${[filename, mediaType, place].filter(Boolean).join(", ")}]`)}\n`;
}

export const showParts = (parts: readonly Part[] = []): string =>
  parts
    .map((part) => showPart(part).trimEnd())
    .filter(Boolean)
    .join("\n");

/** Saves the file parts. The agent chose their names, so they are sanitized and never overwrite a file. */
export async function saveFiles(parts: readonly Part[], folder: string | undefined): Promise<void> {
  const files = parts.filter(({ raw }) => raw !== undefined);
  if (files.length === 0) return;
  if (folder === undefined) return note("To keep the files, give --output FOLDER.");
  await mkdir(folder, { recursive: true });
  const copies = new Map<string, number>();
  for (const { raw = "", filename = "" } of files) {
    const plain = filename.replace(/^.*[\\/]/s, "").replace(/[^\p{L}\p{M}\p{N}._ -]/gu, "_");
    const { name, ext } = parse(plain.slice(-60).replace(/^[ .-]+/, "") || "file");
    for (let copy = copies.get(name + ext) ?? 1; ; copy++) {
      const path = join(folder, copy === 1 ? name + ext : `${name}-${copy}${ext}`);
      if (!(await createIfAbsent(path, Buffer.from(raw, "base64")))) continue;
      copies.set(name + ext, copy + 1);
      note(`Saved ${path}`);
      break;
    }
  }
}

const createIfAbsent = (path: string, content: Buffer) =>
  writeFile(path, content, { flag: "wx" }).then(
    () => true,
    (error) => (error.code === "EEXIST" ? false : Promise.reject(error)),
  );
