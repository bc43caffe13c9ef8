/** The keys for what the server speaks and to whom: A2A versions, the card, CORS and outgoing requests. */
import { z } from "zod";
import { readProxyVariables } from "../egress/proxy-variables.js";
import { PROTOCOL_VERSION, PROTOCOL_VERSIONS } from "../protocol/versions.js";
import { flag, httpUrl, interval, section } from "./values.js";

/** YAML reads an unquoted 1.0 or 0.3 as a number. */
const version = z.preprocess(
  (value) => PROTOCOL_VERSIONS.find((name) => Number(name) === value) ?? value,
  z.enum(PROTOCOL_VERSIONS),
);

const versions = z.array(version).min(1, "must list a version");

/** The versions to use when calling another agent. */
export const versionsSchema = versions.prefault([...PROTOCOL_VERSIONS]);

/** The versions that are served. When it is unset, all are served and the card's interfaces list only 1.0. */
export const protocolsSchema = versions
  .refine((listed) => listed.length === 0 || listed.includes(PROTOCOL_VERSION), `must include "${PROTOCOL_VERSION}"`)
  .optional();

export const cardSchema = section({ securityRequirements: flag.prefault(true), sign: flag.prefault(true) });

export const streamsSchema = section({ heartbeat: interval.prefault("5s") });

export const corsSchema = section({ origins: z.array(httpUrl.transform((url) => url.origin)).default([]) });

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

export const egressSchema = section({ allow: z.array(origin).default([]), proxy: proxy.default(false) });
