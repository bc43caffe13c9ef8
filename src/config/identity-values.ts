/** Schemas for the names, scopes and keys that identify callers and peers. */
import { z } from "zod";
import { isUrl } from "../gate/identity/key-sets.js";
import { NAME, SCOPE, TENANT } from "../gate/identity/sessions.js";
import { publicKeySet } from "../keys/key-set.js";
import { type PathSchema, text } from "./values.js";

export const url = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });
/** Like `url`, but stops at an invalid one, so that later checks can parse it. */
export const webUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL", abort: true });
export const tenant = z.string().regex(TENANT, "must be a plain name: up to 128 letters, digits, '.', '_' and '-'");
export const name = z.string().regex(NAME, "must be 1 to 512 printable characters");
export const scopeList = z.array(z.string().regex(SCOPE, "must be one scope, without spaces or quotes"));
export const scopes = scopeList.default([]);

/** A list in which no two entries have the same `key`. */
export function uniqueList<Entry extends z.ZodType<object>>(entry: Entry, key: keyof z.output<Entry> & string) {
  return z
    .array(entry)
    .refine((list) => new Set(list.map((item) => item[key])).size === list.length, `must not repeat a value of ${key}`)
    .default([]);
}

/** A URL, a path or the JWK set itself. */
export function keySource(path: PathSchema) {
  return z.union([text, z.looseObject({})], "must be a file, a URL or a JWK set").transform((value, context) => {
    const schema = typeof value !== "string" ? publicKeySet : isUrl(value) ? url : path;
    const result = schema.safeParse(value);
    for (const { message, path } of result.error?.issues ?? []) context.addIssue({ code: "custom", message, path });
    return result.data ?? z.NEVER;
  });
}
