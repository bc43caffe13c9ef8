/** Authenticates a delegation from another agent of this server, which never arrives on a listener. */
import { createLocalJWKSet } from "jose";
import type { Keyring } from "../../keys/keyring.js";
import type { Authenticate, Session } from "../session.js";
import { ALGORITHMS, type IssuerConfig } from "./config.js";
import { unauthenticated } from "./errors.js";
import type { IssuerClient } from "./issuer.js";
import { verifyJwt } from "./jwt.js";

/** The issuer of such a delegation's token. It is part of its tasks' owner, so it does not depend on any address. */
export const HOSTED_ISSUER = "legate:agents";

export interface HostedCallerOptions {
  /** The name of the agent that is called. */
  agent: string;
  keyring: Keyring;
  isRevoked(session: Session): boolean;
}

export function authenticateHostedCaller({ agent, keyring, isRevoked }: HostedCallerOptions): Authenticate {
  const config: IssuerConfig = {
    issuer: HOSTED_ISSUER,
    audience: [agent],
    algorithms: [...ALGORITHMS],
    grants: [],
    flows: [],
    requireGrant: false,
    requireType: true,
    requireBinding: false,
    plaintext: false,
  };
  /** A key set imports each of its keys once, so it is kept until the published keys change. */
  let keySet: { ids: string; find: ReturnType<typeof createLocalJWKSet> } | undefined;
  const getKey: IssuerClient["getKey"] = async (header) => {
    // After a rotation, the calling agent may have loaded the new key first.
    if (!keyring.all.some(({ kid }) => kid === header.kid)) await keyring.load();
    const { published } = keyring;
    const ids = published.map(({ kid }) => kid).join();
    if (keySet?.ids !== ids)
      keySet = { ids, find: createLocalJWKSet({ keys: published.map(({ publicJwk }) => publicJwk) }) };
    return keySet.find(header);
  };
  return async ({ headers }) => {
    const session = await verifyJwt(headers.authorization?.replace(/^bearer /i, "") ?? "", { config, getKey });
    if (isRevoked(session)) throw unauthenticated("The credential was revoked");
    // The copy has no credential, so that an open stream does not have it checked against `auth.issuers`.
    return Object.freeze({ ...session });
  };
}
