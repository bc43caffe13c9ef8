import { agent, skill } from "legate";
import { Diagnosis, diagnose } from "./diagnose.js";
import { Logs, Metrics, TimeRange } from "./monitoring.js";
import { report } from "./report.js";
import { AnalysisRequest } from "./request.js";

const timeRange = { from: "2026-08-12T08:00:00Z", to: "2026-08-12T09:00:00Z" };
const QUESTION = `Which time range should I look at? Answer like this: ${JSON.stringify(timeRange)}`;

export default agent({
  name: "Incident Analysis",
  description: "Works out the probable cause of an incident from its logs and metrics",
  version: "1.0.0",
  skills: {
    analyze: skill({
      name: "Root cause analysis",
      description: "Find the probable cause of an incident, and write a report",
      tags: ["incident", "root-cause"],
      examples: [
        JSON.stringify({ incidentId: "INC-2048", environment: "production", timeRange }),
        "Analyze incident INC-2048",
      ],
      effect: "read",
      scopes: ["incident.read"],
      tools: ["monitoring.read_logs", "monitoring.read_metrics"],
      input: AnalysisRequest,
      output: Diagnosis,
      async run({ incidentId, environment, timeRange }, task) {
        const range = timeRange ?? (await task.ask("time-range", QUESTION, { schema: TimeRange }));

        await task.progress(`Reading the ${environment} logs and metrics`);
        const args = { incidentId, environment, ...range };
        const [{ records: entries }, { records: samples }] = await Promise.all([
          task.tool("logs", { tool: "monitoring.read_logs", args, output: Logs }),
          task.tool("metrics", { tool: "monitoring.read_metrics", args, output: Metrics }),
        ]);
        if (!entries) return task.reject(`There are no logs for ${incidentId}`);

        await task.progress(`Tracing errors through ${entries.length} log entries`);
        const diagnosis = diagnose(entries, samples ?? []);

        await task.stream("report", () => report(incidentId, diagnosis));
        return diagnosis;
      },
    }),
  },
});
