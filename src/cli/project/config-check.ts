import { ConfigError, formatAddress } from "../../config/index.js";
import { PolicyLoader } from "../../config/policy-loader.js";
import { readTls } from "../../server/tls.js";
import { parsePostgresUrl } from "../../store/postgres/url.js";
import { configFile, findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import type { CommonFlags } from "../options.js";
import { formatFields } from "../output/layout.js";
import { printJson, printLines } from "../output/print.js";
import { escapeLine, formatCount } from "../output/text.js";

function checkUrl(url: string, file: string): void {
  try {
    parsePostgresUrl(url);
  } catch (error) {
    throw new ConfigError([{ path: ["store"], location: file, message: (error as Error).message }]);
  }
}

/** `legate config check`. It opens no store or connection, so it can run away from the deployment. */
export async function check(options: CommonFlags): Promise<void> {
  const file = configFile(options.config);
  if (file === undefined) throw new UsageError("There is no legate.yaml here. Name the file with --config");
  const config = await findConfig(file);
  const { mode, rules } = await new PolicyLoader(config.policy).load();
  readTls(config);
  if (config.store.kind === "postgres") checkUrl(config.store.url, file);
  if (config.store.kind === "postgres" && config.secret === undefined) {
    throw new ConfigError([
      { path: ["secret"], location: file, message: "is required with PostgreSQL: set LEGATE_SECRET" },
    ]);
  }
  const summary = {
    listen: formatAddress(config.listen),
    grpc: config.grpc && formatAddress(config.grpc),
    publicUrl: config.publicUrl,
    // A PostgreSQL URL may hold a password.
    store: config.store.kind === "sqlite" ? `sqlite:${config.store.path}` : "postgres",
    auth: config.auth ? "configured" : "the development key",
    policy: `${formatCount(rules.length, "rule")}, in ${mode} mode`,
    peers: Object.keys(config.peers),
  };
  if (options.json) return printJson({ file, valid: true, ...summary, policy: { mode, rules: rules.length } });
  await printLines([escapeLine(`${file} is valid.`), ...formatFields(summary, "  ")]);
}
