/**
 * Derives TLS options from a connection URL. Parameters mean what they do in libpq, except that `allow`, `prefer` and
 * `require` fully verify the server, as in node-postgres, so a URL is never less safe than its author may expect.
 */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions, SecureVersion } from "node:tls";
import type { PostgresUrl } from "./url.js";

/** `optional` uses TLS where the server offers it. Neither it nor `no-verify` checks the certificate. */
export type TlsMode = "disable" | "optional" | "no-verify" | "verify-ca" | "verify-full";

export function chooseTlsMode({ parameters, written }: PostgresUrl): TlsMode {
  const { ssl, sslrootcert, sslnegotiation, uselibpqcompat } = parameters;
  const namesFiles = written.sslrootcert ?? written.sslcert ?? written.sslkey;
  const bySsl = ssl && ({ "0": "disable", "no-verify": "no-verify" }[ssl] ?? "verify-full");
  const implied = namesFiles
    ? "verify-full"
    : (bySsl ?? (written.sslnegotiation === "direct" ? "verify-full" : undefined));
  const mode = written.sslmode ?? implied ?? parameters.sslmode;
  if (mode === "disable" || mode === "no-verify") return mode;
  // Anyone can get a certificate from a public CA, so the host name must be checked too.
  if (sslrootcert === "system") return "verify-full";
  if (mode === undefined) return sslnegotiation === "direct" ? "verify-full" : "optional";
  const hasCa = findCaFile(sslrootcert) !== undefined;
  if (uselibpqcompat === "true" && written.sslmode === "prefer") return "optional";
  if (uselibpqcompat === "true" && written.sslmode === "require") return hasCa ? "verify-ca" : "no-verify";
  return written.sslmode === "verify-ca" && hasCa ? "verify-ca" : "verify-full";
}

/** Rereads the files on each call, so that the next connection uses a renewed certificate. */
export function readTlsOptions({ parameters }: PostgresUrl, mode: TlsMode): ConnectionOptions {
  const verifies = mode.startsWith("verify");
  const cert = read("sslcert", parameters.sslcert ?? findDefault("postgresql.crt"));
  return {
    rejectUnauthorized: verifies,
    ...(mode === "verify-ca" && { checkServerIdentity: () => undefined }),
    ca: verifies ? read("sslrootcert", findCaFile(parameters.sslrootcert)) : undefined,
    crl: read("sslcrl", parameters.sslcrl),
    cert,
    key: cert && read("sslkey", parameters.sslkey ?? findDefault("postgresql.key")),
    passphrase: parameters.sslpassword,
    minVersion: parameters.ssl_min_protocol_version as SecureVersion | undefined,
    maxVersion: parameters.ssl_max_protocol_version as SecureVersion | undefined,
  };
}

export const NO_TLS_OFFERED = "The server does not support SSL connections";

export function adviseOnTls({ code = "", message }: NodeJS.ErrnoException): string | undefined {
  if (message === NO_TLS_OFFERED) return "Turn on TLS in the server, or set sslmode=disable to connect without it";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return "Use the host name in the certificate, or set sslmode=verify-ca with sslrootcert=FILE to check only who issued it";
  if (/SELF_SIGNED|^UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code))
    return "Add sslrootcert=FILE with the provider's CA certificate, or set sslmode=no-verify to encrypt without verifying the server";
  return undefined;
}

const findCaFile = (sslrootcert: string | undefined) =>
  sslrootcert === "system" ? undefined : (sslrootcert ?? findDefault("root.crt"));

function findDefault(name: string): string | undefined {
  const path = join(homedir(), ".postgresql", name);
  return existsSync(path) ? path : undefined;
}

function read(parameter: string, path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw new Error(`${parameter} cannot be read: ${(error as Error).message}`);
  }
}
