/** What `legate serve` prints once it is listening. */
import type { Config } from "../../config/index.js";
import { listPeriods } from "../../retention/periods.js";
import type { Server } from "../../server/serve.js";
import { escapeLine, toSafeJson } from "../output/text.js";

export async function banner(server: Server, { retention }: Config): Promise<string> {
  const { agents, grpcAddress, developmentKeys } = server;
  const [first] = agents;
  const grpc = grpcAddress ? `, gRPC on ${grpcAddress}` : "";
  const links = agents.flatMap(({ consoleLink }) => consoleLink() ?? []);
  const lines = [
    ...agents.map(({ agent, url }) => escapeLine(`Serving ${agent.name} ${agent.version} on ${url}${grpc}`)),
    `Finished tasks are kept ${describeRetention(retention)}`,
    ...links.map((link) => `Console (this link works once): ${link}`),
  ].join("\n");
  if (!developmentKeys || !first) return lines;
  const { curlLine } = await import("./curl.js");
  const line = await curlLine(first.agent, { url: first.url, key: developmentKeys.caller });
  return `${lines}

No auth is configured, so only the development key gets in. In this folder, legate finds it by itself:

legate chat ${first.url}

${line}
`;
}

export function bannerJson({ url, agents, grpcAddress, consoleLink }: Server): string {
  const served = agents.map(({ agent, url }) => ({ name: agent.name, version: agent.version, url }));
  return toSafeJson({ url, grpc: grpcAddress, agents: served, console: consoleLink() });
}

const UNITS = Object.entries({ day: 86_400_000, hour: 3_600_000, minute: 60_000 });

export function describeRetention(retention: Config["retention"]): string {
  const { tasks } = retention;
  const [unit, size] = UNITS.find(([, size]) => tasks % size === 0) ?? ["second", 1000];
  // Avoid Intl, whose first use takes 10 ms.
  const period = Number.isFinite(tasks) ? `for ${tasks / size} ${unit}${tasks === size ? "" : "s"}` : "for ever";
  const overridden = listPeriods(retention, "tasks").some((other) => other !== tasks);
  return `${period} (retention.tasks)${overridden ? ", except for some tenants or skills" : ""}`;
}
