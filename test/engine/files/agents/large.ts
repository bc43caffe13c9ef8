import { createHash, randomBytes } from "node:crypto";
import { agent, skill } from "legate";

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
      run: () => ({ now: process.memoryUsage.rss(), peak: process.resourceUsage().maxRSS * 1024 }),
    }),
  },
});
