/** The operator routes for API keys. All tenants share the signing keys, so only the command line changes those. */
import { z } from "zod";
import type { Route } from "../bindings/routes.js";
import { newKeySchema, rotationSchema } from "../config/operator-input.js";
import { flag } from "../config/values.js";
import { listKeyMakers } from "../gate/approvers.js";
import { apiKeySession } from "../gate/identity/api-keys.js";
import { type StoredKey, type StoredKeys, showKey } from "../gate/identity/stored-keys.js";
import type { Restrictions } from "../gate/restrictions.js";
import { requireScopes } from "../gate/scopes.js";
import type { KeyMaker, Session } from "../gate/session.js";
import { describeSigningKey, type Keyring } from "../keys/keyring.js";
import { A2AError } from "../protocol/errors.js";
import { revokeKey, rotateKey } from "./key-changes.js";
import { actionRoutes, type OperatorRequest, readRoute } from "./operator.js";
import { parseRequest } from "./parse-request.js";

/** Bounded, because the list of makers is stored with every task that the key starts. */
const MAX_MAKERS = 16;

/** Adds the caller to the list of those who have seen a key. */
function addMaker(session: Session, earlier: readonly KeyMaker[] = []): KeyMaker[] {
  const makers = new Map([...listKeyMakers(session), ...earlier].map((maker) => [JSON.stringify(maker), maker]));
  if (makers.size <= MAX_MAKERS) return [...makers.values()];
  const problem = `At most ${MAX_MAKERS} different callers can create or rotate one key. Create a new one with legate keys create`;
  throw new A2AError("PERMISSION_DENIED", problem);
}

const revocation = z.strictObject({ all: flag.optional(), dryRun: flag.optional() });

interface KeyRoutesOptions {
  restrictions: Restrictions;
  apiKeys: StoredKeys;
  keyring: Keyring;
  /** Resolves once this node enforces the change. */
  changed(): Promise<void>;
}

/** A caller must already hold a key's scopes to create or rotate it, or `legate.admin` would grant every scope. */
export function keyRoutes({ apiKeys, keyring, restrictions, changed }: KeyRoutesOptions): Route[] {
  function isStoppedByControl(key: StoredKey): boolean {
    const session = apiKeySession("", key);
    return key.revokedAt === undefined && (restrictions.isRevoked(session) || restrictions.isBlocked(session));
  }

  async function findKey({ id, tenant }: OperatorRequest) {
    const key = await apiKeys.get(id, tenant);
    if (!key) throw new A2AError("NOT_FOUND", "This tenant has no API key with that id");
    return key;
  }

  return [
    readRoute("/keys", async ({ tenant }) => ({
      apiKeys: (await apiKeys.list(tenant)).map((key) => ({
        ...showKey(key),
        stoppedByControl: isStoppedByControl(key) || undefined,
      })),
      signingKeys: keyring.published.map(describeSigningKey),
    })),
    ...actionRoutes<"key">({
      "key.create"({ tenant, session, body }) {
        const { agent, scopes, expiresIn } = parseRequest(newKeySchema, body);
        requireScopes(session.caller, scopes);
        const expiresAt = expiresIn && Date.now() + expiresIn;
        return apiKeys.create({ tenant, agent, scopes, expiresAt, makers: addMaker(session) }, session);
      },
      async "key.rotate"(request) {
        const { session, body } = request;
        const old = await findKey(request);
        requireScopes(session.caller, old.scopes);
        if (old.user !== undefined)
          throw new A2AError("PERMISSION_DENIED", "A key that acts for a user is rotated with legate keys rotate");
        const grant = { ...old, makers: addMaker(session, old.makers) };
        const replacement = await rotateKey(apiKeys, grant, { ...parseRequest(rotationSchema, body), by: session });
        await changed();
        return replacement;
      },
      async "key.revoke"(request) {
        const options = { ...parseRequest(revocation, request.query), by: request.session };
        const stated = await revokeKey(apiKeys, await findKey(request), options);
        await changed();
        return stated;
      },
    }),
  ];
}
