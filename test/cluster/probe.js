// Loaded into each node. On SIGUSR2 it collects garbage, and adds a line to the file `memory` in the node's folder.
import { appendFileSync } from "node:fs";

process.on("SIGUSR2", async () => {
  // Buffers are freed, and finalizers run, only after the collection that found them.
  globalThis.gc();
  await new Promise(setImmediate);
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  appendFileSync("memory", `${JSON.stringify({ heap: heapUsed + external, resident: rss })}\n`);
});
