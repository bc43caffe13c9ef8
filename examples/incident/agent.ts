import { agent, skill } from "legate";
import { z } from "zod";
import { Diagnosis, diagnose } from "./diagnose.js";
import { hasLogs, IncidentId, readLogs, TimeRange } from "./logs.js";
import { report } from "./report.js";

const timeRange = { from: "2026-08-12T08:00:00Z", to: "2026-08-12T09:00:00Z" };
const QUESTION = `Which time range should I look at? Answer like this: ${JSON.stringify(timeRange)}`;

export default agent({
  name: "Incident Analysis",
  description: "Works out the probable cause of an incident from its logs",
  version: "1.0.0",
  skills: {
    analyze: skill({
      name: "Root cause analysis",
      description: "Find the probable cause of an incident, and write a report",
      tags: ["incident", "root-cause"],
      examples: [JSON.stringify({ incidentId: "INC-2048", environment: "production", timeRange })],
      effect: "read",
      scopes: ["incident.read"],
      input: z.object({
        incidentId: IncidentId,
        environment: z.enum(["production", "staging"]).default("production"),
        timeRange: TimeRange.optional(),
      }),
      output: Diagnosis,
      async run({ incidentId, environment, timeRange }, task) {
        if (!hasLogs(incidentId)) return task.reject(`There are no logs for ${incidentId}`);
        const range = timeRange ?? (await task.ask("time-range", QUESTION, { schema: TimeRange }));

        await task.progress(`Reading the ${environment} logs`);
        const entries = await task.step("logs", () => readLogs(incidentId, environment, range));

        await task.progress(`Tracing errors through ${entries.length} log entries`);
        const diagnosis = diagnose(entries);

        await task.stream("report", () => report(incidentId, diagnosis));
        return diagnosis;
      },
    }),
  },
});
