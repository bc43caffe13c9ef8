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

function checkPostgres(url: string, secret: string | undefined, file: string): void {
  const problem = (key: string, message: string) => new ConfigError([{ path: [key], location: file, message }]);
  try {
    parsePostgresUrl(url);
  } catch (error) {
    throw problem("store", (error as Error).message);
  }
  if (secret === undefined) throw problem("secret", "is required with PostgreSQL: set LEGATE_SECRET");
}

/** `legate config check`. It opens no store or connection, so it can run away from the deployment. */
export async function check(options: CommonFlags): Promise<void> {
  const file = configFile(options.config);
  if (file === undefined) throw new UsageError("There is no legate.yaml here. Name the file with --config");
  const config = await findConfig(file);
  const { mode, rules } = await new PolicyLoader(config.policy).load();
  readTls(config);
  if (config.store.kind === "postgres") checkPostgres(config.store.url, config.secret, file);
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
