/** Validates a command's options, and reads the files and JSON that they name. */
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { JSONVisitor } from "jsonc-parser";
import type { z } from "zod";
import { decodeText } from "../config/text.js";
import { UsageError } from "./errors.js";

export interface CommonFlags {
  config?: string;
  json?: boolean;
}

/** Validates a command's options. Throws a UsageError that names the first invalid flag. */
export function parseFlags<Schema extends z.ZodType>(schema: Schema, options: unknown): z.output<Schema> {
  const result = schema.safeParse(options);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0] as z.core.$ZodIssue;
  throw new UsageError(`--${String(path[0]).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} ${message}`);
}

/** Reads a file, or standard input for `-`. */
export async function readText(file: string): Promise<string> {
  try {
    return decodeText(await (file === "-" ? buffer(process.stdin) : readFile(file)));
  } catch (cause) {
    throw new UsageError(`Cannot read ${file === "-" ? "standard input" : file}: ${(cause as Error).message}`, {
      cause,
    });
  }
}

/** Stricter than JSON.parse, which rounds long integers, accepts duplicate keys and quotes secrets in errors. */
async function parseJson(text: string, source: string): Promise<unknown> {
  const { visit, printParseErrorCode } = await import("jsonc-parser");
  const refuse = (cause: string, line: number, column: number) => {
    throw new UsageError(`${source} is not valid JSON: ${cause} at line ${line + 1}, column ${column + 1}`);
  };
  const open: Set<string>[] = [];
  const visitor: JSONVisitor = {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => open.pop(),
    onObjectProperty(key, _offset, _length, line, column) {
      if (open.at(-1)?.has(key)) refuse(`the key ${JSON.stringify(key)} comes again`, line, column);
      open.at(-1)?.add(key);
    },
    onLiteralValue(value, offset, length, line, column) {
      const isRounded = !Number.isSafeInteger(value) && /^-?\d+$/.test(text.slice(offset, offset + length));
      if (isRounded) refuse("a number too long to keep exactly, which needs quotes,", line, column);
    },
    onError(code, offset, _length, line, column) {
      const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
      refuse(/[“”‘’']/.test(text.charAt(offset)) ? 'a quote that is not "' : cause.toLowerCase(), line, column);
    },
  };
  visit(text, visitor, { disallowComments: true });
  return JSON.parse(text);
}

export const readJson = async (file: string): Promise<unknown> => parseJson(await readText(file), file);

/** Parses an option's value, which is JSON or `@FILE`. */
export const jsonOption = async (flag: string, value: string): Promise<unknown> =>
  value.startsWith("@") ? readJson(value.slice(1)) : parseJson(value, flag);
