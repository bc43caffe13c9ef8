/** The keys shared by every section in which Legate acts as an OAuth client. */
import { z } from "zod";
import { CLIENT_AUTH_METHODS, type ClientAuthConfig } from "../keys/client-key.js";
import { type PathSchema, text } from "./values.js";

export function clientKeys(path: PathSchema) {
  // Errors about a file quote its path, so a key pasted here by mistake would end up in the log.
  const file = text
    .refine((value) => !/-----BEGIN|^\s*\{/.test(value), "must be the path of a file, not its content")
    .pipe(path);
  return {
    clientId: text,
    clientSecret: text.optional(),
    clientKey: z
      .preprocess(
        (value) => (typeof value === "string" ? { file: value } : value),
        z.strictObject({ file, id: text.optional(), certificate: file.optional(), audience: text.optional() }),
      )
      .optional(),
    clientAuth: z.enum(CLIENT_AUTH_METHODS).optional(),
  };
}

export function checkClientAuth(
  { clientAuth, clientKey, clientSecret }: ClientAuthConfig,
  context: z.RefinementCtx,
): void {
  const problem = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
  if (clientKey && clientSecret) problem("clientKey", "cannot be set together with clientSecret");
  if (clientAuth === "private_key_jwt" && !clientKey) problem("clientAuth", "needs clientKey");
  if (clientAuth?.startsWith("client_secret") && !clientSecret) problem("clientAuth", "needs clientSecret");
}
