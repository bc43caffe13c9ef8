import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Config, ConfigError } from "../config/index.js";
import type { ListenOptions } from "./listen/port.js";

/** Reads and validates the listeners' PEM files. OpenSSL ignores an unreadable CA, and its errors name no file. */
export function readTls({ tls }: Config): ListenOptions["tls"] {
  if (!tls) return undefined;
  const read = (key: keyof typeof tls) => {
    try {
      const pem = readFileSync(tls[key] as string);
      if (key === "key") createPrivateKey(pem);
      // Passed as text, because X509Certificate also accepts DER and a listener does not.
      else new X509Certificate(pem.toString());
      return pem;
    } catch (error) {
      const form = key === "key" ? "a private key without a passphrase" : "a certificate";
      const message = `${tls[key]} cannot be read as the PEM text of ${form}: ${(error as Error).message}`;
      throw new ConfigError([{ path: ["tls", key], message }]);
    }
  };
  return { cert: read("cert"), key: read("key"), clientCa: tls.clientCa && read("clientCa") };
}
