/** Reading what a command was given. */
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { JSONVisitor } from "jsonc-parser";
import type { z } from "zod";
import { UsageError } from "./errors.js";

/** What most commands take. */
export interface Options {
  config?: string;
  json?: boolean;
}

/** Checks a command's options, and names the first at fault. */
export function checked<Schema extends z.ZodType>(schema: Schema, options: unknown): z.output<Schema> {
  const result = schema.safeParse(options);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0] as z.core.$ZodIssue;
  throw new UsageError(`--${String(path[0]).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} ${message}`);
}

/** A file's text, or standard input's for `-`. */
export async function readText(file: string): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(
      await (file === "-" ? buffer(process.stdin) : readFile(file)),
    );
  } catch (cause) {
    throw new UsageError(`Cannot read ${file === "-" ? "standard input" : file}: ${(cause as Error).message}`, {
      cause,
    });
  }
}

async function parseJson(text: string, source: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(`${source} is not JSON: ${await flawOf(text)}`);
  }
}

/** The runtime's own message has no line, and quotes the text, which may be a key. */
async function flawOf(text: string): Promise<string | undefined> {
  const { visit, printParseErrorCode } = await import("jsonc-parser");
  let first: string | undefined;
  const onError: JSONVisitor["onError"] = (code, _offset, _length, line, column) => {
    const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
    first ??= `${cause.toLowerCase()} at line ${line + 1}, column ${column + 1}`;
  };
  visit(text, { onError }, { disallowComments: true });
  return first;
}

export const readJson = async (file: string): Promise<unknown> => parseJson(await readText(file), file);

/** The value of an option that takes JSON, or `@` and a file of it. */
export const jsonOption = async (flag: string, value: string): Promise<unknown> =>
  value.startsWith("@") ? readJson(value.slice(1)) : parseJson(value, flag);
