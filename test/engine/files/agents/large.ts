import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { agent, skill } from "legate";

/** On Linux, maxRSS starts at the size of the process that spawned this one, so it can be the test runner's memory. */
const peakKilobytes = () =>
  process.platform === "linux"
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1])
    : process.resourceUsage().maxRSS;

export default agent({
  name: "Large",
  description: "Makes large files",
  version: "1.0.0",
  skills: {
    make: skill({
      description: "Streams this many random bytes, and gives their digest",
      effect: "read",
      async run(size, task) {
        const hash = createHash("sha256");
        async function* content() {
          for (let left = Number(size); left > 0; left -= 65_536) {
            const chunk = randomBytes(Math.min(left, 65_536));
            hash.update(chunk);
            yield chunk;
          }
        }
        await task.artifact("file", content());
        return hash.digest("hex");
      },
    }),
    memory: skill({
      description: "The bytes that the process holds, and the most that it has held",
      effect: "read",
      run: () => ({ now: process.memoryUsage.rss(), peak: peakKilobytes() * 1024 }),
    }),
  },
});
