import { z } from "zod";
import { Key } from "../keys/key.js";
import { isObject } from "../protocol/values.js";
import type { StoreLocation } from "../store/open.js";
import type { PasswordProvider } from "../store/postgres/location.js";
import { type PathSchema, text } from "./values.js";

// This message must not quote the value, which may contain a password.
const EXPECTED = "must be sqlite: and a file's path, such as sqlite:data/legate.db, or a postgres:// URL";

const password = z.union([text, z.custom<PasswordProvider>((value) => typeof value === "function")]);

const storeInput = (path: PathSchema) =>
  z.union(
    [
      z.string(),
      z.strictObject({ kind: z.literal("sqlite"), path: z.string() }).transform(({ path }) => `sqlite:${path}`),
      z.strictObject({
        kind: z.literal("postgres").optional(),
        url: z.string(),
        password: password.optional(),
        passwordFile: path.optional(),
      }),
    ],
    { error: ({ input }) => (isObject(input) ? "takes url, with password or passwordFile" : EXPECTED) },
  );

export const storeSchema = (path: PathSchema) =>
  storeInput(path)
    .transform((value, context): StoreLocation => {
      const store = typeof value === "string" ? { url: value } : value;
      if (store.password && store.passwordFile) context.addIssue("takes password or passwordFile, not both");
      if (/^postgres(ql)?:\/\//.test(store.url)) return { ...store, kind: "postgres" };
      // Rejects sqlite://, which tools resolve in different ways, and :memory:, which is not durable.
      const file = typeof value === "string" && /^sqlite:(?!\/\/|:memory:)(\S.*)$/.exec(value)?.[1];
      if (file) return { kind: "sqlite", path: path.parse(file) };
      context.addIssue(typeof value === "string" ? EXPECTED : "url must be a postgres:// URL");
      return z.NEVER;
    })
    .prefault("sqlite:.legate/legate.db");

/** The secret that unlocks the store's root key. It is validated but kept as text, and no message quotes it. */
export const secretSchema = z
  .string()
  .optional()
  .transform((value, context) => {
    const secret = value ?? process.env.LEGATE_SECRET;
    try {
      if (secret !== undefined) Key.parseList(secret, value === undefined ? "LEGATE_SECRET" : "it");
    } catch (error) {
      context.addIssue((error as Error).message);
    }
    return secret;
  });
