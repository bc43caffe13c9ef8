/** The keys for what the server speaks and to whom: A2A versions, the card, CORS and outgoing requests. */
import { z } from "zod";
import { readProxyVariables } from "../egress/proxy-variables.js";
import { PROTOCOL_VERSION, PROTOCOL_VERSIONS } from "../protocol/versions.js";
import { flag, httpUrl, interval } from "./values.js";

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

export const cardSchema = z
  .strictObject({ securityRequirements: flag.prefault(true), sign: flag.prefault(true) })
  .prefault({});

export const streamsSchema = z
  .strictObject({
    /** How long a stream may be idle before it gets a keep-alive. 0 sends none. */
    heartbeat: interval.prefault("5s"),
  })
  .prefault({});

export const corsSchema = z
  .strictObject({ origins: z.array(httpUrl.transform((url) => url.origin)).default([]) })
  .prefault({});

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
