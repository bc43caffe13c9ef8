// An ordinary MCP server over stdio, which stands for a monitoring system. It knows nothing of Legate.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const inputSchema = z.object({
  // The pattern also keeps an id from naming a file elsewhere.
  incidentId: z.string().regex(/^INC-\d{1,9}$/),
  environment: z.string(),
  from: z.iso.datetime({ offset: true }),
  to: z.iso.datetime({ offset: true }),
});

/** An incident's records for one environment and time range, oldest first. Null for an incident that has none. */
async function read(kind, { incidentId, environment, from, to }) {
  const file = new URL(`${kind}/${incidentId}.jsonl`, import.meta.url);
  if (!existsSync(file)) return null;
  const lines = (await readFile(file, "utf8")).trim().split("\n");
  const inRange = (time) => time >= Date.parse(from) && time <= Date.parse(to);
  return lines
    .map((line) => JSON.parse(line))
    .filter((record) => record.environment === environment && inRange(Date.parse(record.time)));
}

serveStdio(() => {
  const server = new McpServer({ name: "monitoring", version: "1.0.0" });
  for (const kind of ["logs", "metrics"]) {
    server.registerTool(`read_${kind}`, { description: `Read an incident's ${kind}`, inputSchema }, async (args) => {
      const structuredContent = { records: await read(kind, args) };
      return { structuredContent, content: [{ type: "text", text: JSON.stringify(structuredContent) }] };
    });
  }
  return server;
});
