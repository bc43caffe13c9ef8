import type { Logger } from "pino";
import { z } from "zod";

export const logSchema = z
  .strictObject({ level: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info") })
  .prefault({});

export const loggerSchema = z
  .custom<Logger>(
    (value) => typeof (value as Partial<Logger> | null)?.child === "function",
    "must be a pino logger, which only a program can pass; in a file, set log.level",
  )
  .optional();
