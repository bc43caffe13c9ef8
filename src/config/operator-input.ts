/** Validates what operators pass to the API and the commands: tenants, the targets of controls, and new API keys. */
import { z } from "zod";
import { name, scopeList, tenant } from "./identity-values.js";
import { duration, positive } from "./values.js";

export const tenantName = tenant;

export const targetSchema = z.discriminatedUnion("kind", [
  z
    .strictObject({ kind: z.literal("caller"), agent: name.optional(), user: name.optional() })
    .refine(({ agent, user }) => agent ?? user, { path: ["agent"], error: "is required, unless there is a user" }),
  z.strictObject({ kind: z.literal("credential"), credential: name }),
  z.strictObject({ kind: z.literal("skill"), skill: name }),
]);

const lifetime = duration.refine((ms) => ms <= 36_500 * 86_400_000, "must be 36500d or less");

export const newKeySchema = z.strictObject({
  agent: name,
  scopes: scopeList.max(1000).default([]),
  expiresIn: positive(lifetime).optional(),
});

export const newKeyOptions = newKeySchema.extend({ tenant: tenantName, user: name.optional() }).strip();

/** `overlap` is how long the old key keeps working after a rotation. */
export const rotationSchema = z.object({ overlap: lifetime.prefault("1d") });
