import { z } from "zod";
import { IncidentId, TimeRange } from "./monitoring.js";

const ALL_TIME = { from: "1970-01-01T00:00:00Z", to: "9999-01-01T00:00:00Z" };

/** Reads a sentence such as "Analyze incident INC-2048", which asks about all of the incident's logs. */
const fromSentence = (text: string) => ({
  incidentId: text.match(/\bINC-\d+\b/i)?.[0].toUpperCase() ?? text,
  environment: /\bstaging\b/i.test(text) ? "staging" : "production",
  timeRange: ALL_TIME,
});

export const AnalysisRequest = z.preprocess(
  (input) => (typeof input === "string" ? fromSentence(input) : input),
  z.object({
    incidentId: IncidentId,
    environment: z.enum(["production", "staging"]).default("production"),
    timeRange: TimeRange.optional(),
  }),
);
