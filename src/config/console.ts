import { z } from "zod";
import { DEFAULT_TENANT } from "../gate/identity/sessions.js";
import { scopeList, tenant } from "./identity-values.js";
import { providerUrl } from "./oauth.js";
import { checkClientAuth, clientKeys } from "./oauth-client.js";
import { duration, flag, type PathSchema, positive, section, text } from "./values.js";

const oidc = (path: PathSchema) =>
  z
    .strictObject({
      issuer: providerUrl,
      ...clientKeys(path),
      /** The scopes requested from the provider. A user's permissions here come from `roles`. */
      request: scopeList.default(["openid", "profile", "email"]),
      /** The user and tenant default to those of the same provider's entry in `auth.issuers`. */
      userClaim: text.optional(),
      tenant: tenant.optional(),
      tenantClaim: text.optional(),
      rolesClaim: text.optional(),
      /** The scopes granted for each value of `rolesClaim`. `*` matches every user. */
      roles: z.record(z.string(), scopeList).default({}),
    })
    .refine(({ tenant, tenantClaim }) => !(tenant && tenantClaim), {
      path: ["tenant"],
      message: "cannot be set together with tenantClaim",
    })
    .superRefine(checkClientAuth);

export type OidcConfig = z.output<ReturnType<typeof oidc>>;

export const consoleSchema = (path: PathSchema) =>
  section({
    enabled: flag.default(true),
    oidc: oidc(path).optional(),
    /** The tenant and scopes of the one-time sign-in link. Without `auth` there is always a link. */
    link: z
      .strictObject({
        tenant: tenant.default(DEFAULT_TENANT),
        scopes: scopeList.default(["legate.view", "legate.approve", "legate.admin"]),
      })
      .optional(),
    session: positive(duration).prefault("8h"),
    /** Host headers to accept besides that of `publicUrl`. */
    hosts: z.array(text.toLowerCase()).default([]),
  });
