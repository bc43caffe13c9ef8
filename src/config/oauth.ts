import { z } from "zod";
import { isLoopback } from "../egress/addresses.js";
import { checkClientAuth, clientKeys } from "./oauth-client.js";
import { flag, type PathSchema } from "./values.js";

/** Codes and tokens are sent to these URLs, so plain HTTP is allowed only on loopback. */
export const providerUrl = z.string().refine((value) => {
  const parsed = URL.parse(value);
  return parsed?.protocol === "https:" || (parsed?.protocol === "http:" && isLoopback(parsed.hostname));
}, "must be an https URL, or an http one on loopback");

const provider = (path: PathSchema) =>
  z
    .strictObject({
      issuer: providerUrl,
      ...clientKeys(path),
      /** Both URLs default to those in the issuer's metadata. */
      authorizationUrl: providerUrl.optional(),
      tokenUrl: providerUrl.optional(),
      /** Sends a credential's `resource` as an RFC 8707 resource indicator. */
      sendResource: flag.default(false),
      /** `code` has the owner confirm each sign-in with a code, even if the console's provider can identify them. */
      confirm: z.enum(["auto", "code"]).default("auto"),
      /** Added to the authorization request, such as `prompt` or `audience`. */
      parameters: z.record(z.string(), z.coerce.string<string | number | boolean>()).default({}),
    })
    .refine(({ authorizationUrl, tokenUrl }) => !authorizationUrl === !tokenUrl, {
      path: ["tokenUrl"],
      message: "and authorizationUrl must be set together, or both left out",
    })
    .superRefine(checkClientAuth);

export type OAuthProvider = z.output<ReturnType<typeof provider>>;

/** The providers at which `task.credential` can have a user sign in. A name becomes part of the redirect URI. */
export const oauthSchema = (path: PathSchema) =>
  z
    .record(z.string(), provider(path))
    .superRefine((providers, context) => {
      for (const name of Object.keys(providers).filter((name) => !/^[\w-]{1,64}$/.test(name))) {
        context.addIssue({ code: "custom", path: [name], message: "must be named with letters, digits, _ and - only" });
      }
    })
    .default({});
