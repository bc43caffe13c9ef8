import { z } from "zod";
import type { Entry, Sample } from "./monitoring.js";

export const Diagnosis = z.object({
  probableCause: z.string(),
  service: z.string().nullable(),
  confidence: z.enum(["high", "low", "none"]),
  affectedServices: z.array(z.string()),
  /** The largest share of that service's requests that failed, where it was measured. */
  peakErrorRate: z.number().nullable(),
  evidence: z.array(z.object({ time: z.string(), service: z.string(), message: z.string() })),
});

export type Diagnosis = z.infer<typeof Diagnosis>;

/** Finds the service that most errors lead back to, and the last change to it before it began to fail. */
export function diagnose(entries: Entry[], samples: Sample[]): Diagnosis {
  const errors = entries.filter(({ level }) => level === "error");
  const traced = errors.map((error) => ({ error, origin: originOf(error.service, errors) }));
  const tracedTo = (service: string) => traced.filter(({ origin }) => origin === service).map(({ error }) => error);
  const [service] = traced.map(({ origin }) => origin).sort((a, b) => tracedTo(b).length - tracedTo(a).length);
  const failures = service === undefined ? [] : tracedTo(service);
  const [first] = failures;
  if (service === undefined || first === undefined) {
    const probableCause = "The logs show no errors in this time range";
    return {
      probableCause,
      service: null,
      confidence: "none",
      affectedServices: [],
      peakErrorRate: null,
      evidence: [],
    };
  }

  const change = entries
    .slice(0, entries.indexOf(first))
    .findLast((entry) => entry.level === "change" && entry.service === service);
  const affectedServices = [...new Set(failures.map((failure) => failure.service))];
  const firstOfEach = affectedServices.map((name) => failures.find((failure) => failure.service === name));
  const rates = samples.filter((sample) => sample.service === service).map(({ errorRate }) => errorRate);
  return {
    probableCause: (change ?? first).message,
    service,
    confidence: change ? "high" : "low",
    affectedServices,
    peakErrorRate: rates.length > 0 ? Math.max(...rates) : null,
    evidence: [change, ...firstOfEach]
      .filter((entry) => entry !== undefined)
      .map(({ time, service, message }) => ({ time, service, message })),
  };
}

/** Follows the blame from service to service, until one blames nobody new. */
function originOf(service: string, errors: Entry[], seen = [service]): string {
  const upstream = errors.find((error) => error.service === service && error.upstream)?.upstream;
  return upstream && !seen.includes(upstream) ? originOf(upstream, errors, [...seen, upstream]) : service;
}
