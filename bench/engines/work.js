// The `steps` skill of programs/effects-agent.js, for an engine that runs a named step with `step(name, run)`.
import { summary } from "../programs/work.js";

export async function tenSteps({ text }, step) {
  for (let index = 0; index < 10; index++) await step(`call-${index}`, async () => 1);
  return summary(text, { orderId: "A-1042" });
}
