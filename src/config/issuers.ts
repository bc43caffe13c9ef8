import { z } from "zod";
import { SPIFFE_ID } from "../gate/identity/certificates.js";
import { ALGORITHMS } from "../gate/identity/config.js";
import { isUrl } from "../gate/identity/key-sets.js";
import { findProvider, PROVIDER_NAMES, PROVIDERS } from "../gate/identity/providers.js";
import { keySource, name, scopes, tenant, uniqueList, url } from "./identity-values.js";
import { flag, type PathSchema, text } from "./values.js";

/** One name or a list of them, parsed to a list. */
export const oneOrMore = (message: string) => z.union([text.transform((one) => [one]), z.array(text).min(1)], message);

const flow = z
  .strictObject({ tokenUrl: url, authorizationUrl: url.optional(), deviceAuthorizationUrl: url.optional() })
  .refine(
    (urls) => !(urls.authorizationUrl && urls.deviceAuthorizationUrl),
    "must describe one flow. List the other as a separate entry",
  );

// `repo:acme*` would also match the owner acme-2, and `repo:*` would match everyone.
const SUBJECT = /^[^*]+$|^[^*:/]+[:/]+[^*:/][^*]*[:/]\*$/;

const grant = z.strictObject({
  subject: name.regex(SUBJECT, "may have * only as its whole last part, after two others, as in repo:acme/*"),
  scopes,
});

function issuer(path: PathSchema) {
  return z
    .strictObject({
      provider: z.enum(PROVIDER_NAMES).optional(),
      issuer: name
        .refine((value) => !value.startsWith("legate:"), "must not start with legate:, which is reserved")
        .optional(),
      audience: oneOrMore("must be the aud of tokens for this agent"),
      jwks: keySource(path).optional(),
      algorithms: z
        .array(z.enum(ALGORITHMS))
        .min(1)
        .default([...ALGORITHMS]),
      agentClaim: text.optional(),
      userClaim: text.optional(),
      scopesClaim: oneOrMore("must be a claim, or a list of them").optional(),
      tenantClaim: text.optional(),
      tenant: tenant.optional(),
      tenants: z.array(tenant).min(1).optional(),
      grants: uniqueList(grant, "subject"),
      requireGrant: flag.default(false),
      requireType: flag.default(false),
      requireBinding: flag.default(false),
      introspection: z
        .strictObject({ url: url.optional(), clientId: text.trim(), clientSecret: text.trim() })
        .optional(),
      flows: z.array(flow).default([]),
      plaintext: flag.default(false),
    })
    .transform((config, context) => {
      const problem = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
      const issuer = config.issuer ?? (config.provider && PROVIDERS[config.provider].issuer);
      if (issuer === undefined) {
        problem("issuer", "is required: the iss of its tokens");
        return z.NEVER;
      }
      const { open, svid } = findProvider({ ...config, issuer });
      const discovers = !config.jwks || (config.introspection && !config.introspection.url);
      if (discovers && !isUrl(issuer)) problem("issuer", "must be a URL for discovery. Otherwise set jwks");
      if (svid && !isUrl(issuer) && !(SPIFFE_ID.test(issuer) && new URL(issuer).pathname === ""))
        problem("issuer", "must be a trust domain, such as spiffe://example.org, or the URL in its tokens' iss");
      if (config.tenant && config.tenantClaim) problem("tenant", "cannot be set together with tenantClaim");
      if (config.tenants && !config.tenantClaim)
        problem("tenants", "needs tenantClaim. For one fixed tenant, set tenant");
      if (open && config.grants.length === 0)
        problem("grants", `must list the subjects that may call, since anyone can get a token from ${issuer}`);
      return { ...config, issuer };
    });
}

export const issuersSchema = (path: PathSchema) =>
  uniqueList(issuer(path), "issuer").superRefine((issuers, context) => {
    const problem = (path: (string | number)[], message: string) => context.addIssue({ code: "custom", path, message });
    for (const [index, { tenant, tenantClaim, tenants }] of issuers.length > 1 ? issuers.entries() : []) {
      if (tenantClaim && !tenants)
        problem([index, "tenants"], "must list the tenants that this issuer may assert, as there are several issuers");
      if (!tenantClaim && !tenant) {
        const shared = "Issuers with the same tenant can read and approve each other's tasks";
        problem([index, "tenant"], `is required, or else tenantClaim, as there are several issuers. ${shared}`);
      }
    }
    if (issuers.filter(({ introspection }) => introspection).length > 1) {
      problem([], "may have introspection on only one issuer, or each would be sent the others' tokens");
    }
  });
