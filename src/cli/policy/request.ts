/** The schema of a simulated request, as given in a policy test file or to `legate policy explain`. */
import { z } from "zod";
import { EFFECT_CLASSES } from "../../agent/effect.js";
import { flag, integer } from "../../config/values.js";
import { OPERATIONS } from "../../protocol/operations.js";

const ACTIONS = [
  ...Object.values(OPERATIONS).map(({ action }) => action),
  "legate.effect",
  "legate.delegation",
  "legate.tool",
];

const name = z.union([z.string(), z.number().transform(String)], "must be text");
const names = z.array(name).default([]);
const count = integer.prefault(0);

export const requestSchema = z.strictObject({
  action: z.enum(ACTIONS).default("a2a.message.send"),
  skill: name.optional(),
  effect: z.enum(EFFECT_CLASSES).optional(),
  args: z.unknown().optional(),
  caller: z
    .strictObject({
      issuer: name.default(""),
      tenant: name.default("default"),
      agent: name.default("caller"),
      user: name.optional(),
      scopes: names,
      chain: names,
    })
    .prefault({}),
  tool: name.optional(),
  call: name.optional(),
  signed: flag.default(false),
  risk: z.strictObject({ denials: count, probes: count, requests: count, jump: count }).prefault({}),
  peer: z.strictObject({ name, trust: name.optional(), calls: count, failures: count, violations: count }).optional(),
});

export type SimulatedRequest = z.output<typeof requestSchema>;
