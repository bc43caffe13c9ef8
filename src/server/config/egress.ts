import { z } from "zod";
import { httpUrl } from "./address.js";

const origin = httpUrl
  .refine((url) => url.pathname === "/" && !url.host.includes("*"), "must be one origin, with no path or wildcard")
  .transform((url) => url.origin);

export const egressSchema = z.strictObject({ allow: z.array(origin).default([]) }).prefault({});
