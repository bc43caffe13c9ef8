import { agent, skill } from "legate";

const reading = (run) => skill({ description: "Under test", effect: "read", run });

export default agent({
  name: "Test",
  description: "An agent on a disk that fills",
  version: "1.0.0",
  defaultSkill: "echo",
  skills: {
    echo: reading((text) => text),
    file: reading(() => new File([Buffer.alloc(8_000_000)], "large.txt", { type: "text/plain" })),
  },
});
