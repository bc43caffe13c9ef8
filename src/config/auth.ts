/** The schema of `auth`: the credentials that callers may present. */
import { z } from "zod";
import { PASSWORD_HASH } from "../gate/identity/basic.js";
import { SPIFFE_ID } from "../gate/identity/certificates.js";
import type { AuthConfig, CustomAuthenticator } from "../gate/identity/config.js";
import { DEFAULT_TENANT } from "../gate/identity/sessions.js";
import { keySource, name, scopes, tenant, uniqueList, url } from "./identity-values.js";
import { issuersSchema } from "./issuers.js";
import { callable, duration, flag, type PathSchema, timestamp } from "./values.js";

const grant = { tenant: tenant.default(DEFAULT_TENANT), user: name.optional(), scopes };

const directories = z.record(z.string(), z.array(name).min(1)).refine((byName) => {
  const issuers = Object.values(byName).flat();
  return new Set(issuers).size === issuers.length;
}, "must list each issuer once");

const apiKey = z.strictObject({
  hash: z
    .string()
    .trim()
    .regex(/^(sha256:)?[0-9a-f]{64}$/i, "must be the key's SHA-256 in hex, not the key itself")
    .transform((hash) => hash.slice(-64).toLowerCase()),
  agent: name,
  ...grant,
  expiresAt: timestamp.optional(),
});

const basicUser = z.strictObject({
  username: name.regex(/^[^:]*$/, "must not contain a colon"),
  hash: z.string().trim().regex(PASSWORD_HASH, "must be scrypt:SALT:HASH, not the password itself"),
  agent: name.optional(),
  ...grant,
});

const certificate = z.strictObject({
  id: z
    .string()
    .refine(
      (id) => SPIFFE_ID.test(id.replace(/\/\*$/, "")) || /^[a-z0-9_.-]+$/.test(id),
      "must be a SPIFFE id, which may end in /*, or a DNS name in lower case",
    ),
  agent: name.optional(),
  ...grant,
});

function signatures(path: PathSchema) {
  const agent = z.strictObject({
    url: url.transform((address) => new URL(address).origin),
    agent: name.optional(),
    tenant: tenant.optional(),
    plaintext: flag.default(false),
  });
  return z
    .strictObject({ required: flag.default(true), keys: keySource(path).optional(), agents: uniqueList(agent, "url") })
    .refine(({ keys, agents }) => keys !== undefined || agents.length > 0, "needs keys or agents");
}

export function authSchema(path: PathSchema) {
  return z.strictObject({
    issuers: issuersSchema(path),
    directories: directories.optional(),
    apiKeys: uniqueList(apiKey, "hash"),
    basic: uniqueList(basicUser, "username"),
    certificates: uniqueList(certificate, "id"),
    authenticate: callable<CustomAuthenticator>().optional(),
    signatures: signatures(path).optional(),
    recheck: duration.default(60_000),
  }) satisfies z.ZodType<AuthConfig>;
}
