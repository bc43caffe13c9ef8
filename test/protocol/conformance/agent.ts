/** The agent that the official conformance kit expects. The start of the newest message's id picks what it does. */
import { setTimeout as sleep } from "node:timers/promises";
import { agent, parts, skill } from "legate";

const file = { filename: "output.txt", mediaType: "text/plain" };

/** The longer of two prefixes comes first. */
const RESULTS = {
  "tck-artifact-text": "Generated text content",
  "tck-artifact-file-url": parts({ url: "http://127.0.0.1/output.txt", ...file }),
  "tck-artifact-file": parts({ raw: btoa("Generated file content"), ...file }),
  "tck-artifact-data": { key: "value", count: 42 },
};

// The kit reuses message ids for new tasks, and one of its cases passes only if any media type is accepted.
const lenient = { effect: "read", deduplicate: false, inputModes: ["*/*"], outputModes: ["*/*"] } as const;

export default agent({
  name: "Conformance",
  description: "Behaves as the A2A conformance kit expects",
  version: "1.0.0",
  route: ({ messageId }) => (messageId.startsWith("tck-message-response") ? "reply" : "work"),
  skills: {
    reply: skill({ ...lenient, description: "Answers with a Message", reply: () => "Direct message response" }),
    work: skill({
      ...lenient,
      description: "Does what the message's id says",
      async run(_, task) {
        const asked = (prefix: string) => task.messages.at(-1)?.messageId.startsWith(prefix);
        while (asked("tck-input-required")) await task.ask(`input ${task.messages.length}`, "More input is needed");
        if (asked("tck-auth-required")) await task.credential("sign-in", { resource: "the kit" });
        if (asked("tck-reject-task")) return task.reject("Rejected as asked");
        if (asked("tck-delayed-complete")) await sleep(2000, undefined, { signal: task.signal });
        return Object.entries(RESULTS).find(([prefix]) => asked(prefix))?.[1] ?? "Done";
      },
    }),
  },
});
