/** Works out which credential an operator means by what they pasted: a key, a token, or the id of one. */
import { hash } from "node:crypto";
import { decodeJwt } from "jose";
import sql from "sql-template-tag";
import { API_KEY_PREFIX, hashApiKey } from "../../gate/identity/api-keys.js";
import { tokenId } from "../../gate/identity/claims.js";
import { NAME } from "../../gate/identity/sessions.js";
import { credentialIds, HASHED_PREFIX, hashCredentialId } from "../../gate/restrictions.js";
import { listControls } from "../../store/controls.js";
import { commitRevision } from "../../store/revision.js";
import { type ControlScope, findInRecentTasks, type KnownCredential, listKnownCredentials } from "./known.js";

/** `id` is safe to store and show. There is no `holder` if the credential has not been seen. */
export type PastedCredential = Pick<KnownCredential, "id"> & Partial<KnownCredential>;

/** The console shows this many characters from the end of a key's id. */
const SHORT_ID = 8;

const withoutScheme = (pasted: string) => pasted.trim().replace(/^(Bearer|DPoP) +/i, "");

export const looksLikeApiKey = (pasted: string): boolean => withoutScheme(pasted).startsWith(API_KEY_PREFIX);

function findKnown(known: readonly KnownCredential[], text: string): KnownCredential | undefined {
  const ids = [...credentialIds(text), hashApiKey(text)];
  return known.find(({ id, apiKey }) => ids.includes(id) || (text.length >= SHORT_ID && apiKey?.endsWith(text)));
}

/** Returns undefined unless the text is a JWT. It is not verified, since revoking a forged token does no harm. */
function readTokenId(text: string): string | undefined {
  try {
    const id = tokenId(text, decodeJwt(text).jti);
    return NAME.test(id) ? id : hashCredentialId(id);
  } catch {
    return undefined;
  }
}

export async function identifyCredential(scope: ControlScope, pasted: string): Promise<PastedCredential> {
  const text = withoutScheme(pasted);
  // Copied from the list of controls.
  if (text.startsWith(HASHED_PREFIX) && NAME.test(text)) return { id: text };
  const id = readTokenId(text);
  const candidates = id === undefined ? [...credentialIds(text), hash("sha256", text, "base64url")] : [id];
  const found = findKnown(await listKnownCredentials(scope), text) ?? (await findInRecentTasks(scope, candidates));
  // Text that is not recognized may be a secret, so only its hash is kept.
  return found ?? { id: id ?? hashCredentialId(text) };
}

/**
 * Format 9 stored whatever was pasted. Where that was a key, a key's id or a whole token, the control stopped nothing
 * and showed the secret to every viewer. Replaces each with the credential's id, and returns those controls' ids.
 */
export async function repairPastedCredentials(scope: Omit<ControlScope, "tenant">): Promise<string[]> {
  const knownByTenant = new Map<string, KnownCredential[]>();
  const repaired: string[] = [];
  for (const control of await listControls(scope.vault.database)) {
    if (control.kind !== "credential") continue;
    const { id, tenant, kind } = control;
    const known = knownByTenant.get(tenant) ?? (await listKnownCredentials({ ...scope, tenant }));
    knownByTenant.set(tenant, known);
    const text = withoutScheme(control.credential);
    const credential =
      findKnown(known, text)?.id ?? readTokenId(text) ?? (looksLikeApiKey(text) ? hashApiKey(text) : undefined);
    if (credential === undefined || credentialIds(control.credential).includes(credential)) continue;
    const target = JSON.stringify({ credential });
    const changes = [
      sql`DELETE FROM controls WHERE tenant = ${tenant} AND kind = ${kind} AND target = ${target} AND id <> ${id}`,
      sql`UPDATE controls SET target = ${target} WHERE id = ${id}`,
    ].map((query) => ({ query }));
    const record = { action: "control.repair", tenant, target: { credential }, detail: { control: id, kind } };
    await commitRevision(scope.vault, changes, [record]);
    repaired.push(id);
  }
  return repaired;
}
