import { z } from "zod";
import { approvalsSchema } from "./approvals.js";
import { authSchema } from "./auth.js";
import { cardSchema, protocolsSchema } from "./card.js";
import { clusterSchema } from "./cluster.js";
import { consoleKeys } from "./console.js";
import { corsSchema } from "./cors.js";
import { deadlinesSchema } from "./deadlines.js";
import { egressSchema } from "./egress.js";
import { ConfigError, problemsOf, wording } from "./errors.js";
import { filesKeys } from "./files.js";
import { gateKeys } from "./gate.js";
import { gatewayKeys } from "./gateway.js";
import { limitsSchema } from "./limits.js";
import { exposureProblems, listenerKeys } from "./listeners.js";
import { loggerSchema, logSchema } from "./log.js";
import { mcpKeys } from "./mcp.js";
import { oauthSchema } from "./oauth.js";
import { peersKeys } from "./peers.js";
import { pushKeys } from "./push.js";
import { retentionKeys } from "./retention.js";
import { secretSchema } from "./secret.js";
import { storeSchema } from "./store.js";
import { streamsSchema } from "./streams.js";
import { telemetryKeys } from "./telemetry.js";
import { type PathSchema, pathIn } from "./values.js";

export { type Address, formatAddress } from "./address.js";
export { ConfigError } from "./errors.js";

// Each section also accepts its own output unchanged, so a parsed configuration can be amended and parsed again.
export const configSchema = (path: PathSchema) =>
  z.strictObject({
    ...listenerKeys(path),
    store: storeSchema(path),
    secret: secretSchema,
    protocols: protocolsSchema,
    auth: authSchema(path).optional(),
    egress: egressSchema,
    card: cardSchema,
    cors: corsSchema,
    log: logSchema,
    logger: loggerSchema,
    streams: streamsSchema,
    limits: limitsSchema,
    deadlines: deadlinesSchema,
    cluster: clusterSchema,
    approvals: approvalsSchema,
    oauth: oauthSchema(path),
    ...gateKeys(path),
    ...peersKeys(path),
    ...gatewayKeys(path),
    ...mcpKeys(path),
    ...telemetryKeys(path),
    ...consoleKeys(path),
    ...retentionKeys(path),
    ...filesKeys(path),
    ...pushKeys(path),
  });

/** What `serve` takes: the keys of legate.yaml, all of them optional. */
export type ServerConfig = z.input<ReturnType<typeof configSchema>>;

/** A checked configuration with every default filled in: times in milliseconds, sizes in bytes, absolute paths. */
export type Config = z.output<ReturnType<typeof configSchema>>;

/** Checks a configuration, or throws a ConfigError. Relative paths start from `directory`. */
export function parseConfig(input: unknown = {}, { directory = process.cwd() }: { directory?: string } = {}): Config {
  // Compiling a schema costs more than it saves when it runs once.
  const result = configSchema(pathIn(directory)).safeParse(input, { error: wording, jitless: true });
  if (!result.success) throw new ConfigError(problemsOf(result.error));
  const problems = exposureProblems(result.data);
  if (problems.length > 0) throw new ConfigError(problems);
  return result.data;
}
