/** Validates what operators pass to the API and the commands: tenants, controls, API keys and audit filters. */
import { z } from "zod";
import { name, scopeList, tenant } from "./identity-values.js";
import { duration, flag, positive } from "./values.js";

export const tenantName = tenant;

const callerName = name.regex(/\S/, "must not be blank");

export const targetSchema = z.discriminatedUnion("kind", [
  z
    .strictObject({ kind: z.literal("caller"), agent: callerName.optional(), user: callerName.optional() })
    .refine(({ agent, user }) => agent ?? user, { path: ["agent"], error: "is required, unless there is a user" }),
  // Long enough for a whole token.
  z.strictObject({ kind: z.literal("credential"), credential: z.string().trim().min(1).max(16_384) }),
  z.strictObject({ kind: z.literal("skill"), skill: name }),
]);

const lifetime = duration.refine((ms) => ms <= 36_500 * 86_400_000, "must be 36500d or less");

const keyHolderName = name.refine((text) => text === text.trim(), "must not begin or end with a space");

export const newKeySchema = z.strictObject({
  agent: keyHolderName,
  scopes: scopeList.max(1000).default([]),
  expiresIn: positive(lifetime).optional(),
});

export const newKeyOptions = newKeySchema.extend({ tenant: tenantName, user: keyHolderName.optional() }).strip();

/** `overlap` is how long the old key keeps working after a rotation. `expiresIn` is the new key's lifetime. */
export const rotationSchema = z.object({
  overlap: lifetime.prefault("1d"),
  expiresIn: positive(lifetime).optional(),
  dryRun: z.boolean().optional(),
});

const time = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], "must be a date, such as 2030-01-31T00:00:00Z")
  .transform((text) => Date.parse(text));

const pattern = z.string().max(1024);

export const auditFilterSchema = z
  .object({
    action: pattern,
    by: pattern,
    target: pattern,
    task: z.string(),
    since: time,
    until: time,
    allowed: flag,
    monitored: flag,
  })
  .partial();
