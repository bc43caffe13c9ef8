import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { z } from "zod";

const instant = z.iso.datetime({ offset: true });

export const TimeRange = z
  .object({ from: instant, to: instant })
  .refine(({ from, to }) => Date.parse(from) < Date.parse(to), "from must be before to");

/** The pattern also keeps an id from naming a file outside the logs folder. */
export const IncidentId = z.string().regex(/^INC-\d{1,9}$/, "must look like INC-2048");

export interface Entry {
  time: string;
  environment: string;
  service: string;
  level: "info" | "warn" | "error" | "change";
  message: string;
  /** The service whose failure this error reports. */
  upstream?: string;
}

const fileOf = (incidentId: string) => new URL(`logs/${incidentId}.jsonl`, import.meta.url);

export const hasLogs = (incidentId: string) => existsSync(fileOf(incidentId));

/** An incident's log entries for one environment and time range, oldest first. */
export async function readLogs(incidentId: string, environment: string, range: z.infer<typeof TimeRange>) {
  const lines = (await readFile(fileOf(incidentId), "utf8")).trim().split("\n");
  const inRange = (time: number) => time >= Date.parse(range.from) && time <= Date.parse(range.to);
  return lines
    .map((line): Entry => JSON.parse(line))
    .filter((entry) => entry.environment === environment && inRange(Date.parse(entry.time)));
}
