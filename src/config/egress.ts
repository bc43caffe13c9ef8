import { z } from "zod";
import { readProxyVariables } from "../egress/proxy-variables.js";
import { httpUrl } from "./address.js";
import { flag } from "./values.js";

const origin = httpUrl
  .refine((url) => url.pathname === "/" && !url.host.includes("*"), "must be one origin, with no path or wildcard")
  .transform((url) => url.origin);

/** Whether to follow HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
const proxy = flag.superRefine((isOn, context) => {
  try {
    if (isOn) readProxyVariables(process.env);
  } catch (error) {
    context.addIssue((error as Error).message);
  }
});

export const egressSchema = z
  .strictObject({ allow: z.array(origin).default([]), proxy: proxy.default(false) })
  .prefault({});
