/** Opens an authenticated connection to one server. */
import { isIP } from "node:net";
import pg from "pg";
import { PostgresConnection } from "./connection.js";
import type { PostgresLocation } from "./location.js";
import { findPassword } from "./password.js";
import { chooseTlsMode, NO_TLS_OFFERED, readTlsOptions, type TlsMode } from "./tls.js";
import type { PostgresServer, PostgresUrl } from "./url.js";

export interface DialTarget {
  location: PostgresLocation;
  url: PostgresUrl;
  server: PostgresServer;
  /** Added to the driver's settings. */
  settings: pg.ClientConfig;
}

const NOT_BOUND = "channel_binding=require needs TLS and SCRAM authentication, which the server did not offer";

const types = new pg.TypeOverrides();
for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);

export async function dial(target: DialTarget): Promise<PostgresConnection> {
  const mode = target.server.address.startsWith("/") ? "disable" : chooseTlsMode(target.url);
  try {
    return await attempt(target, mode);
  } catch (error) {
    if (mode !== "optional") throw error;
    if ((error as Error).message === NO_TLS_OFFERED) return attempt(target, "disable");
    if (!isRejectedByHba(error)) throw error;
    // pg_hba.conf may allow this client only without TLS. If it rejects both, the first error is more useful.
    return attempt(target, "disable").catch((second) => Promise.reject(isRejectedByHba(second) ? error : second));
  }
}

/** pg_hba.conf rejects before a password is sent, so a wrong password is never resent without TLS. */
const isRejectedByHba = (error: unknown) =>
  error instanceof pg.DatabaseError && error.code === "28000" && error.routine === "ClientAuthentication";

async function attempt({ location, url, server, settings }: DialTarget, mode: TlsMode): Promise<PostgresConnection> {
  const { parameters } = url;
  const { host, address, port } = server;
  const mustBind = parameters.channel_binding === "require";
  const binding = { offered: false, proven: false };
  const client: PostgresConnection = new PostgresConnection({
    host: address,
    port,
    user: parameters.user,
    database: parameters.dbname,
    async password() {
      if (mustBind && !binding.offered) throw new Error(NOT_BOUND);
      return findPassword(location, parameters, { host, port, user: `${client.user}`, database: `${client.database}` });
    },
    ssl: mode !== "disable" && { ...readTlsOptions(url, mode), host, ...(!isIP(host) && { servername: host }) },
    sslnegotiation: parameters.sslnegotiation === "direct" && mode !== "disable" ? "direct" : "postgres",
    enableChannelBinding: mustBind,
    options: parameters.options,
    application_name: parameters.application_name ?? parameters.fallback_application_name ?? "legate",
    statement_timeout: Number(parameters.statement_timeout) || undefined,
    lock_timeout: Number(parameters.lock_timeout) || undefined,
    idle_in_transaction_session_timeout: Number(parameters.idle_in_transaction_session_timeout) || undefined,
    keepAlive: parameters.keepalives !== "0",
    keepAliveInitialDelayMillis: (Number(parameters.keepalives_idle) || 10) * 1000,
    types,
    ...settings,
  });
  // A broken connection also fails its query, so the error event can be ignored.
  client.on("error", () => {});
  // The driver uses channel binding if the server offers it, but cannot require it, so track it here.
  client.connection
    .once("authenticationSASL", ({ mechanisms }) => (binding.offered = mechanisms.includes("SCRAM-SHA-256-PLUS")))
    .once("authenticationSASLFinal", () => (binding.proven = binding.offered));
  try {
    await client.connect();
    if (mustBind && !binding.proven) throw new Error(NOT_BOUND);
    return client;
  } catch (error) {
    client.destroy();
    throw error;
  }
}
