import { z } from "zod";
import { duration, interval, positive, section } from "./values.js";

const FOREVER: unknown[] = ["forever", Number.POSITIVE_INFINITY];

// A bare 30 would mean 30 ms, and other tools use 0 for "forever". Either slip would delete everything at once.
const finite = duration.refine((ms) => ms >= 60_000, "must be 1m or more, with a unit as in 30d, or else forever");

const period = z.custom<number | string>().transform((value, context) => {
  if (FOREVER.includes(value)) return Number.POSITIVE_INFINITY;
  const { data, error } = finite.safeParse(value);
  for (const { message } of error?.issues ?? []) context.addIssue(message);
  return data ?? z.NEVER;
});

const overrides = z.strictObject({
  tasks: period.optional(),
  unknown: period.optional(),
  replies: period.optional(),
  journals: period.optional(),
  files: period.optional(),
  deadLetters: period.optional(),
  retryKeys: period.optional(),
  once: period.optional(),
});

const skills = z.record(z.string(), overrides).prefault({});

export const retentionSchema = section({
  tasks: period.prefault("30d"),
  unknown: period.prefault("180d"),
  replies: period.prefault("30d"),
  journals: period.prefault("7d"),
  /** Files are always deleted with their task, whatever this says. */
  files: period.prefault("forever"),
  deadLetters: period.prefault("14d"),
  retryKeys: period.prefault("90d"),
  once: period.prefault("400d"),
  audit: period.prefault("400d"),
  /** The pause between two sweeps. */
  every: positive(interval).prefault("1h"),
  skills,
  tenants: z.record(z.string(), overrides.extend({ skills })).prefault({}),
});
