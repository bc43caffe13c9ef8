/** A signed list of where every chain ended. Kept outside the store, it shows what is later cut off or removed. */
import { createLocalJWKSet, jwtVerify, SignJWT } from "jose";
import { KeyError } from "../keys/errors.js";
import type { Keyring } from "../keys/keyring.js";
import type { Head } from "./verify.js";

const TYPE = "legate-audit-checkpoint+jwt";

export function signCheckpoint(chains: readonly Head[], { current }: Keyring): Promise<string> {
  return new SignJWT({ chains })
    .setProtectedHeader({ alg: current.algorithm, kid: current.kid, typ: TYPE })
    .setIssuedAt()
    .sign(current.privateKey);
}

/** A key that has been rotated out still vouches for what it signed. One that was revoked does not. */
export async function readCheckpoint(checkpoint: string, { all }: Keyring): Promise<Head[]> {
  const keys = all.filter(({ revokedAt }) => !revokedAt).map(({ publicJwk }) => publicJwk);
  try {
    return (await jwtVerify<{ chains: Head[] }>(checkpoint.trim(), createLocalJWKSet({ keys }), { typ: TYPE })).payload
      .chains;
  } catch (cause) {
    const problem = "The checkpoint was changed, or was not signed by one of this store's keys that is not revoked";
    throw new KeyError("INVALID_SIGNATURE", problem, { cause });
  }
}
