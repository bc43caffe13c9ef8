import { z } from "zod";

/** The key that seals stored keys and credentials. Its message never quotes the value. */
export const secretSchema = z
  .string()
  .optional()
  .transform((value) => (value ?? process.env.LEGATE_SECRET)?.trim())
  .refine(
    (value) => value === undefined || /^[\w+/-]{43}=?$/.test(value),
    "must be 32 random bytes in base64url; it comes from LEGATE_SECRET where the key is not set",
  );
