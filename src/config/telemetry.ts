import type { Logger } from "pino";
import { z } from "zod";
import { isLoopback } from "../egress/addresses.js";
import { flag, httpUrl, interval, positive, section, text } from "./values.js";

const printable = z.string().regex(/^[\x20-\x7e]+$/, "must be printable ASCII");
const FRACTION = "must be a number from 0 to 1";

const otlp = z
  .strictObject({
    endpoint: httpUrl.transform((url) => url.href),
    headers: z.record(z.string().regex(/^[\w-]+$/, "is not a header's name"), printable).default({}),
    plaintext: flag.default(false),
    service: text.optional(),
    sample: z
      .union([z.number(), text.transform(Number)], FRACTION)
      .refine((share) => share >= 0 && share <= 1, FRACTION)
      .default(1),
    timeout: positive(interval).prefault("5s"),
  })
  .refine(
    ({ endpoint, plaintext }) => plaintext || endpoint.startsWith("https:") || isLoopback(new URL(endpoint).hostname),
    { path: ["endpoint"], message: "is plain HTTP beyond loopback. Use https, or set plaintext: true" },
  );

const EXPOSURE = "needs either a token for the scraper to present, or public: true";

const metrics = z
  .strictObject(
    {
      token: z
        .string()
        .regex(/^[\x21-\x7e]{16,}$/, "must be 16 or more ASCII characters, with no spaces")
        .optional(),
      public: flag.default(false),
    },
    { error: ({ code }) => (code === "invalid_type" ? EXPOSURE : undefined) },
  )
  .refine((given) => given.public === (given.token === undefined), EXPOSURE);

export const telemetrySchema = section({ traces: flag.optional(), otlp: otlp.optional(), metrics: metrics.optional() });

export const logSchema = section({
  level: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
});

export const loggerSchema = z
  .custom<Logger>(
    (value) => typeof (value as Partial<Logger> | null)?.child === "function",
    "must be a pino logger, which only a program can pass; in a file, set log.level",
  )
  .optional();
