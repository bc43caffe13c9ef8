import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Config, ConfigError } from "../config/index.js";
import type { ListenOptions } from "./listen/options.js";

/** The listeners' PEM files. Each is parsed here: OpenSSL ignores an authority that it cannot read, and names no file. */
export function readTls({ tls }: Config): ListenOptions["tls"] {
  if (!tls) return undefined;
  const read = (key: keyof typeof tls) => {
    try {
      const pem = readFileSync(tls[key] as string);
      if (key === "key") createPrivateKey(pem);
      // As text, since X509Certificate also takes DER and a listener does not.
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
