import type pg from "pg";
import type { PostgresConnection } from "./connection.js";
import { dial } from "./dial.js";
import type { PostgresLocation } from "./location.js";
import { findSchema } from "./schema.js";
import { adviseOnTls } from "./tls.js";
import { type PostgresServer, type PostgresUrl, parsePostgresUrl } from "./url.js";

/** The default connect timeout for each server. The first connection may have to wake a suspended database. */
const TIMEOUT_MS = { first: 15_000, later: 3000 };

const DESCRIBE_SESSION = `
  SELECT pg_backend_pid() AS pid, current_schema() AS schema, pg_is_in_recovery() AS standby,
    current_setting('transaction_read_only') = 'on' AS "readOnly"`;

/** Opens connections to one store: picks the first suitable server in the URL, and selects the store's schema. */
export class Connector {
  private readonly url: PostgresUrl;
  /** The server that last worked comes first. */
  private servers: PostgresServer[];
  /** Found by the first connection. */
  private schema: string | undefined;

  constructor(private readonly location: PostgresLocation) {
    this.url = parsePostgresUrl(location.url);
    this.servers = this.url.servers;
  }

  /** How long one server may take to accept a connection. Zero means no limit. */
  private get timeoutMs(): number {
    const seconds = this.url.parameters.connect_timeout;
    if (seconds !== undefined) return Math.max(0, Number(seconds)) * 1000;
    return this.schema === undefined ? TIMEOUT_MS.first : TIMEOUT_MS.later;
  }

  async connect(settings: pg.ClientConfig = {}): Promise<PostgresConnection> {
    const failures: string[] = [];
    for (const server of this.servers) {
      const { location, url, timeoutMs } = this;
      let client: PostgresConnection | undefined;
      try {
        client = await dial({ location, url, server, settings: { connectionTimeoutMillis: timeoutMs, ...settings } });
        await this.prepare(client);
        this.servers = [server, ...url.servers.filter((other) => other !== server)];
        return client;
      } catch (error) {
        client?.destroy();
        failures.push(`${server.host}:${server.port}: ${describeFailure(error as Error, timeoutMs)}`);
      }
    }
    throw new Error(failures.join("; "));
  }

  private async prepare(client: PostgresConnection): Promise<void> {
    const { timeoutMs } = this;
    const timer = timeoutMs > 0 ? setTimeout(() => client.destroy(new Error("timeout expired")), timeoutMs) : undefined;
    try {
      const [session] = (await client.query(DESCRIBE_SESSION)).rows;
      const wanted = this.url.parameters.target_session_attrs;
      // Reads must see this node's commits, so among several servers a standby is never chosen.
      if (session.standby && (this.servers.length > 1 || wanted === "primary")) throw new Error("it is a standby");
      if (session.readOnly && wanted === "read-write") throw new Error("it is read-only");
      // A pooler reports a made-up process id to its clients.
      client.direct = session.pid === client.processID;
      this.schema ??= await findSchema(client);
      client.schema = this.schema;
      if (session.schema === this.schema) return;
      const path = client.escapeIdentifier(this.schema);
      if (client.direct) await client.query(`SET search_path = ${path}`);
      else client.enterSchema = `SELECT set_config('search_path', ${client.escapeLiteral(path)}, true)`;
    } finally {
      clearTimeout(timer);
    }
  }
}

function describeFailure(error: NodeJS.ErrnoException, timeoutMs: number): string {
  if (error.message === "timeout expired")
    return `no answer within ${timeoutMs / 1000} s. If the database is slow to wake, raise connect_timeout in the URL`;
  // Node's message has advice after a semicolon, which is about Node's command line and does not apply here.
  const advice = adviseOnTls(error);
  return advice ? `${error.message.split(";")[0]}. ${advice}` : error.message || `${error.code}`;
}
