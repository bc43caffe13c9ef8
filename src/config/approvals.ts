import { z } from "zod";
import { tenant, url } from "./identity-values.js";
import { flag, section, text } from "./values.js";

const receiver = z.strictObject({
  url,
  token: z
    .string()
    .regex(/^[!-~]{1,4096}$/, "is sent in a header, so it must be printable ASCII without spaces")
    .optional(),
  tenant: tenant.optional(),
  args: flag.prefault(false),
  plaintext: flag.prefault(false),
});

export const approvalsSchema = section({
  clients: z.array(text).default([]),
  notify: z.array(receiver).default([]),
});
