/** What the monitoring tools are asked, and what their results must fit. */
import { z } from "zod";

const instant = z.iso.datetime({ offset: true });

export const TimeRange = z
  .object({ from: instant, to: instant })
  .refine(({ from, to }) => Date.parse(from) < Date.parse(to), "from must be before to");

export const IncidentId = z.string().regex(/^INC-\d{1,9}$/, "must look like INC-2048");

const Entry = z.object({
  time: instant,
  service: z.string(),
  level: z.enum(["info", "warn", "error", "change"]),
  message: z.string(),
  /** The service whose failure this error reports. */
  upstream: z.string().optional(),
});

const Sample = z.object({ time: instant, service: z.string(), errorRate: z.number().min(0).max(1) });

export type Entry = z.infer<typeof Entry>;
export type Sample = z.infer<typeof Sample>;

// `records` is null for an incident that is not known.
export const Logs = z.object({ records: z.array(Entry).nullable() });
export const Metrics = z.object({ records: z.array(Sample).nullable() });
