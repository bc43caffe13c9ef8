/** Opens an authenticated connection to one server. */

import { readFile } from "node:fs/promises";
import { isIP } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { PostgresConnection } from "./connection.js";
import type { Login, PostgresLocation } from "./location.js";
import { chooseTlsMode, NO_TLS_OFFERED, readTlsOptions, type TlsMode } from "./tls.js";
import type { PostgresServer, PostgresUrl, UrlParameters } from "./url.js";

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

/** Looks up the password. Called for each new connection, so that a renewed password is picked up. */
async function findPassword(location: PostgresLocation, parameters: UrlParameters, login: Login): Promise<string> {
  const password = await lookUp(location, parameters, login);
  if (typeof password === "string" && password) return password;
  throw new Error("the server asks for a password, and there is none. Put it in the URL, or set store.passwordFile");
}

async function lookUp({ password, passwordFile }: PostgresLocation, parameters: UrlParameters, login: Login) {
  try {
    if (passwordFile) return (await readFile(passwordFile, "utf8")).replace(/^\uFEFF|[\r\n]+$/g, "");
    if (password) return typeof password === "string" ? password : await password(login);
  } catch (error) {
    throw new Error(`store.${passwordFile ? "passwordFile cannot be read" : "password failed"}: ${error}`);
  }
  return parameters.password ?? searchPassfile(parameters.passfile ?? join(homedir(), ".pgpass"), login);
}

/** Each line is host:port:database:user:password. A star matches anything, and a backslash escapes a character. */
async function searchPassfile(path: string, { host, port, database, user }: Login): Promise<string | undefined> {
  const wanted = [host.startsWith("/") ? "localhost" : host, `${port}`, database, user];
  const text = await readFile(path, "utf8").catch(() => "");
  const lines = text.split(/\r?\n/).map((line) => line.match(/(?:\\.|[^\\:])+/g) ?? []);
  const plain = (field = "") => field.replace(/\\(.)/g, "$1");
  const found = lines.find((fields) => wanted.every((value, at) => fields[at] === "*" || plain(fields[at]) === value));
  return found && plain(found[4]);
}
