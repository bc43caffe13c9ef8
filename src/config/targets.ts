/** Validates what operators pass to the API and the commands: tenants, the targets of controls, and new API keys. */
import { z } from "zod";
import { NAME, SCOPE, TENANT } from "../gate/identity/sessions.js";
import { duration, positive } from "./values.js";

const name = z.string().regex(NAME, "must be 1 to 512 printable characters");

export const tenantName = z.string().regex(TENANT, "must be a plain name: up to 128 letters, digits, '.', '_' and '-'");

export const targetSchema = z.discriminatedUnion("kind", [
  z
    .strictObject({ kind: z.literal("caller"), agent: name.optional(), user: name.optional() })
    .refine(({ agent, user }) => agent ?? user, { path: ["agent"], error: "is required, unless there is a user" }),
  z.strictObject({ kind: z.literal("credential"), credential: name }),
  z.strictObject({ kind: z.literal("skill"), skill: name }),
]);

const life = duration.refine((ms) => ms <= 36_500 * 86_400_000, "must be 36500d or less");

export const newKeySchema = z.strictObject({
  agent: name,
  scopes: z.array(z.string().regex(SCOPE, "must be one scope, without spaces or quotes")).max(1000).default([]),
  expiresIn: positive(life).optional(),
});

export const newKeyOptions = newKeySchema.extend({ tenant: tenantName, user: name.optional() }).strip();

/** `overlap` is how long the old key keeps working after a rotation. */
export const rotationSchema = z.object({ overlap: life.prefault("1d") });
