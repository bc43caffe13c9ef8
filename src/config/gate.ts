import { z } from "zod";
import { policySchema } from "./policy.js";
import { quotasSchema } from "./quotas.js";
import { flag, type PathSchema } from "./values.js";

export const gateKeys = (path: PathSchema) => ({
  /** A store takes the name that it is first opened with, and refuses any other. */
  environment: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,31}$/, "must be a short name in lower case, such as production")
    .default("development"),
  policy: policySchema(path),
  quotas: quotasSchema,
  audit: z.strictObject({ reads: flag.prefault(false) }).prefault({}),
});
