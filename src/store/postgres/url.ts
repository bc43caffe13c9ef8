/** Parses a connection URL as libpq does. Errors never quote a value that could be part of a password. */
import { unescape as decode } from "node:querystring";

/** The supported parameters, each with the environment variable that supplies its default. */
const VARIABLES = {
  host: "PGHOST",
  hostaddr: "PGHOSTADDR",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  passfile: "PGPASSFILE",
  options: "PGOPTIONS",
  application_name: "PGAPPNAME",
  fallback_application_name: "",
  connect_timeout: "PGCONNECT_TIMEOUT",
  target_session_attrs: "PGTARGETSESSIONATTRS",
  keepalives: "",
  keepalives_idle: "",
  channel_binding: "PGCHANNELBINDING",
  gssencmode: "",
  sslmode: "PGSSLMODE",
  sslnegotiation: "PGSSLNEGOTIATION",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslpassword: "",
  sslcrl: "PGSSLCRL",
  ssl_min_protocol_version: "PGSSLMINPROTOCOLVERSION",
  ssl_max_protocol_version: "PGSSLMAXPROTOCOLVERSION",
  // These are node-postgres's own.
  ssl: "",
  uselibpqcompat: "",
  statement_timeout: "",
  lock_timeout: "",
  idle_in_transaction_session_timeout: "",
};

/** Accepted but ignored: tuning that has no effect here, and hints that providers add for other clients. */
const IGNORED = new Set([
  ...["client_encoding", "keepalives_interval", "keepalives_count", "tcp_user_timeout", "load_balance_hosts"],
  ...["sslcompression", "sslsni", "pgbouncer", "supa", "connection_limit", "pool_timeout"],
]);

const CHOICES: Partial<Record<Name, string[]>> = {
  sslmode: ["disable", "allow", "prefer", "require", "verify-ca", "verify-full", "no-verify"],
  ssl: ["true", "1", "0", "no-verify"],
  sslnegotiation: ["postgres", "direct"],
  channel_binding: ["disable", "prefer", "require"],
  gssencmode: ["disable", "prefer"],
  target_session_attrs: ["any", "read-write", "primary", "prefer-standby"],
};

const NUMBERS: Name[] = ["connect_timeout", "keepalives", "keepalives_idle"];

const URL_PARTS = /^postgres(?:ql)?:\/\/(?:([^/?]*|[^/@=]*)@)?([^/?]*)(?:\/([^?@]*))?(?:\?(.*))?$/s;
const HOST_AND_PORT = /^(?:\[([^\]]+)\]|([^:[\]]*))(?::(\d*))?$/;

type Name = keyof typeof VARIABLES;
export type UrlParameters = Partial<Record<Name, string>>;

export interface PostgresServer {
  /** A name, an IP address, or the folder of a Unix socket. */
  host: string;
  /** What to connect to. It differs from `host` only with `hostaddr`. */
  address: string;
  port: number;
}

export interface PostgresUrl {
  /** In the order in which they are tried. */
  servers: PostgresServer[];
  /** The URL's parameters, completed from the environment. */
  parameters: UrlParameters;
  /** Only the parameters in the URL itself. */
  written: UrlParameters;
}

export function parsePostgresUrl(url: string, env: NodeJS.ProcessEnv = process.env): PostgresUrl {
  const [matched, userInfo = "", authority = "", dbname = "", query = ""] = URL_PARTS.exec(url.trim()) ?? [];
  if (!matched) throw invalid();
  const [user = "", ...password] = userInfo.split(":");
  const places = authority.split(",").map((place) => HOST_AND_PORT.exec(place));
  if (places.includes(null)) throw invalid();
  const written = withValues([
    ["user", decode(user)],
    ["password", decode(password.join(":"))],
    ["host", places.map((place) => decode(place?.[1] ?? place?.[2] ?? "")).join()],
    ["port", places.map((place) => place?.[3] ?? "").join()],
    ["dbname", decode(dbname)],
    ...query.split("&").filter(Boolean).map(parseParameter),
  ]);
  const inherited = withValues(Object.entries(VARIABLES).map(([name, variable]) => [name, env[variable]]));
  const parameters = { ...inherited, ...written };
  checkValues(parameters);
  return { servers: listServers(parameters), parameters, written };
}

const invalid = () =>
  new Error("its URL is not valid. Write postgres://user:password@host:port/database, and percent-encode the password");

const withValues = (entries: (string | undefined)[][]): UrlParameters =>
  Object.fromEntries(entries.filter(([, value]) => value));

function parseParameter(pair: string): [string, string] {
  const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw invalid();
  if (!Object.hasOwn(VARIABLES, name) && !IGNORED.has(name))
    throw new Error(`its URL has the parameter ${name}, which Legate does not support. Correct or remove it`);
  // URLSearchParams writes the space in "-c name=value" as a plus sign.
  return [name, decode(name === "options" ? value.replaceAll("+", " ") : value)];
}

function checkValues(parameters: UrlParameters): void {
  for (const [name, choices] of Object.entries(CHOICES)) {
    const value = parameters[name as Name];
    if (value && !choices.includes(value)) throw new Error(`${name} must be one of ${choices.join(", ")}`);
  }
  for (const name of NUMBERS) {
    if (!/^-?\d{1,6}$/.test(parameters[name] ?? "0")) throw new Error(`${name} must be a whole number`);
  }
}

function listServers({ host, hostaddr, port = "" }: UrlParameters): PostgresServer[] {
  const hosts = (host ?? hostaddr ?? "").split(",");
  const addresses = hostaddr?.split(",") ?? hosts;
  const ports = port.split(",");
  if (addresses.length !== hosts.length) throw new Error("hostaddr must list one address for each host");
  if (ports.length > 1 && ports.length !== hosts.length) throw new Error("port must be one port, or one for each host");
  return hosts.map((name, at) => {
    const number = Number((ports[at] ?? ports[0]) || 5432);
    if (!Number.isInteger(number) || number < 1 || number > 65_535) throw invalid();
    const address = addresses[at] || name || "localhost";
    return { host: name || address, address, port: number };
  });
}
