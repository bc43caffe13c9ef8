import { join } from "node:path";

/** Settings for a Legate that streams tokens. A run ends with its streams open, and they are not waited for. */
export const STREAMING = {
  agent: join(import.meta.dirname, "../programs/tokens-agent.js"),
  config: { deadlines: { drain: "1s" } },
};
