import { createPrivateKey, X509Certificate } from "node:crypto";
import { unsent } from "../errors.js";
import type { TlsOptions } from "../transport.js";

/** Validates TLS options early. OpenSSL ignores an unreadable CA, and reports a bad key only as a failed connection. */
export function checkTls({ ca, cert, key }: TlsOptions = {}): void {
  const read = <T>(name: string, form: string, parse: () => T): T => {
    try {
      return parse();
    } catch (cause) {
      throw unsent("INVALID_OPTION", `tls.${name} must be the PEM text of ${form}`, cause);
    }
  };
  if (ca !== undefined) read("ca", "one or more certificates", () => new X509Certificate(ca));
  if (cert === undefined && key === undefined) return;
  const certificate = read("cert", "a certificate", () => new X509Certificate(cert ?? ""));
  const privateKey = read("key", "a private key without a passphrase", () => createPrivateKey(key ?? ""));
  if (!certificate.checkPrivateKey(privateKey)) throw unsent("INVALID_OPTION", "tls.key is not the key of tls.cert");
}
