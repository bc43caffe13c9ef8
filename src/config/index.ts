/** The schema of the whole configuration, put together from its sections. */
import { z } from "zod";
import { approvalsSchema } from "./approvals.js";
import { authSchema } from "./auth.js";
import { consoleSchema } from "./console.js";
import { ConfigError, listProblems, rewordIssue } from "./errors.js";
import { filesSchema } from "./files.js";
import { gatewaySchema } from "./gateway.js";
import { clusterSchema, deadlinesSchema, limitsSchema, pushSchema } from "./limits.js";
import { findExposureProblems, listenerKeys } from "./listeners.js";
import { mcpSchema } from "./mcp.js";
import { oauthSchema } from "./oauth.js";
import { peersKeys } from "./peers.js";
import { policySchema } from "./policy.js";
import { cardSchema, corsSchema, egressSchema, protocolsSchema, streamsSchema } from "./protocol.js";
import { quotasSchema } from "./quotas.js";
import { retentionSchema } from "./retention.js";
import { secretSchema, storeSchema } from "./store.js";
import { loggerSchema, logSchema, telemetrySchema } from "./telemetry.js";
import { flag, type PathSchema, pathIn, section } from "./values.js";

export { ConfigError } from "./errors.js";
export { type Address, formatAddress } from "./listeners.js";
export type { ServerConfig } from "./server-config.js";

// Each section also accepts its own output, so a parsed configuration can be changed and parsed again.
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
    environment: z
      .string()
      .regex(/^[a-z][a-z0-9-]{0,31}$/, "must be a short name in lower case, such as production")
      .default("development"),
    policy: policySchema(path),
    quotas: quotasSchema,
    audit: section({ reads: flag.prefault(false) }),
    ...peersKeys(path),
    gateway: gatewaySchema,
    mcp: mcpSchema(path),
    telemetry: telemetrySchema,
    console: consoleSchema(path),
    retention: retentionSchema,
    files: filesSchema(path),
    push: pushSchema,
  });

/** A validated configuration with every default filled in: times in milliseconds, sizes in bytes, absolute paths. */
export type Config = z.output<ReturnType<typeof configSchema>>;

/** Validates a configuration, or throws a ConfigError. Relative paths are resolved against `directory`. */
export function parseConfig(input: unknown = {}, { directory = process.cwd() }: { directory?: string } = {}): Config {
  // Compiling a schema costs more than it saves when it runs once.
  const result = configSchema(pathIn(directory)).safeParse(input, { error: rewordIssue, jitless: true });
  if (!result.success) throw new ConfigError(listProblems(result.error));
  const problems = findExposureProblems(result.data);
  if (problems.length > 0) throw new ConfigError(problems);
  return result.data;
}
