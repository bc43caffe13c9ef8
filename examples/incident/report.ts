import type { Diagnosis } from "./diagnose.js";

/** Writes the report a piece at a time, as a model would. */
export async function* report(incidentId: string, diagnosis: Diagnosis) {
  yield `# ${incidentId}\n\n`;
  if (diagnosis.service === null) {
    yield `${diagnosis.probableCause}.\n`;
    return;
  }
  yield `Probable cause, with ${diagnosis.confidence} confidence: ${diagnosis.probableCause}.\n\n`;
  yield `The errors lead back to ${diagnosis.service}. Affected: ${diagnosis.affectedServices.join(", ")}.\n\n`;
  if (diagnosis.peakErrorRate !== null) {
    yield `At the worst, ${Math.round(diagnosis.peakErrorRate * 100)}% of the requests to ${diagnosis.service} failed.\n\n`;
  }
  yield "## Evidence\n\n";
  for (const { time, service, message } of diagnosis.evidence) yield `- ${time} ${service}: ${message}\n`;
}
