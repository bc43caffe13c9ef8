import { trace } from "@opentelemetry/api";
import { agent, skill } from "legate";

const tracer = trace.getTracer("database");

async function run(_, task) {
  await task.ask("name", "Who?");
  return task.step("look up", () => void tracer.startSpan("query").end());
}

export default agent({
  name: "Greeter",
  description: "Has instrumentation of its own",
  version: "1.0.0",
  skills: { greet: skill({ description: "Greet", effect: "read", run }) },
});
