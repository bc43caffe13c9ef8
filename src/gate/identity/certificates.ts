import { hash, type X509Certificate } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Session } from "../session.js";
import type { CertificateRule } from "./config.js";
import { createSession } from "./sessions.js";

/** Forbids empty and dot segments in the path, so that an id cannot escape a configured prefix. */
export const SPIFFE_ID = /^spiffe:\/\/[a-z0-9._-]+(\/(?!\.\.?(\/|$))[\w.-]+)*$/;

/** The `x5t#S256` of RFC 8705. */
export function thumbprint(certificate: X509Certificate): string {
  return hash("sha256", certificate.raw, "base64url");
}

/** Maps a client certificate, which TLS has already verified, to a session by the first rule that matches. */
export function certificateVerifier(rules: readonly CertificateRule[]) {
  const sessions = new LRUCache<string, Session>({ max: 4096 });
  return (certificate: X509Certificate): Session | undefined => {
    const credentialId = thumbprint(certificate);
    const known = sessions.get(credentialId);
    if (known) return known;
    const ids = readCertificateIds(certificate);
    for (const rule of rules) {
      const id = ids.find((id) => (rule.id.endsWith("/*") ? id.startsWith(rule.id.slice(0, -1)) : id === rule.id));
      if (!id) continue;
      const caller = { ...rule, agent: rule.agent ?? id };
      const expiresAt = Date.parse(certificate.validTo);
      const session = createSession({ issuer: "legate:certificate", caller, credentialId, expiresAt });
      sessions.set(credentialId, session);
      return session;
    }
    return undefined;
  };
}

function readCertificateIds(certificate: X509Certificate): string[] {
  if (certificate.ca) return [];
  // Node quotes and escapes any name that contains a comma, so this split cannot be forged.
  const names = certificate.subjectAltName?.split(", ") ?? [];
  const ofType = (type: string) => names.filter((name) => name.startsWith(type)).map((name) => name.slice(type.length));
  const uris = ofType("URI:");
  // An X.509-SVID has exactly one URI.
  const spiffe = uris.length === 1 ? uris.filter((uri) => SPIFFE_ID.test(uri)) : [];
  const hosts = ofType("DNS:").filter((name) => /^[\w.-]+$/.test(name));
  return [...spiffe, ...hosts.map((name) => name.toLowerCase())];
}
