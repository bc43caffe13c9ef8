import { z } from "zod";
import { Key } from "../keys/key.js";

/** What unlocks the store's root key. It stays text, and no message quotes it. */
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
