/** Verifies a credential with the server's own code. It stores nothing and does not call the server. */
import type { Agent } from "../../agent/agent.js";
import type { Config } from "../../config/index.js";
import { dataDirectory } from "../../deployment/deployment.js";
import { createEgress } from "../../egress/index.js";
import { hashApiKey } from "../../gate/identity/api-keys.js";
import type { ApiKey } from "../../gate/identity/config.js";
import { developmentGrants, findDevelopmentKeys } from "../../gate/identity/development.js";
import { TokenRejected } from "../../gate/identity/errors.js";
import { NO_AUTH } from "../../gate/identity/index.js";
import { expiredError } from "../../gate/identity/jwt.js";
import { StoredKeys } from "../../gate/identity/stored-keys.js";
import { createVerifiers } from "../../gate/identity/verifiers.js";
import { createNameEraser, Restrictions } from "../../gate/restrictions.js";
import type { Session } from "../../gate/session.js";
import type { A2AError } from "../../protocol/errors.js";
import { listControls } from "../../store/controls.js";
import { withVault } from "../deployment.js";
import { UsageError } from "../errors.js";
import type { CommonFlags } from "../options.js";
import { note } from "../output/print.js";

export interface StoredCredentialState {
  restrictions: Restrictions;
  key?: ApiKey | undefined;
}

/** Tolerates a missing store, so that a token can be explained on a machine that has only the configuration. */
export async function readStored(token: string, options: CommonFlags): Promise<StoredCredentialState> {
  const stored: StoredCredentialState = { restrictions: new Restrictions((name) => name) };
  await withVault(options, async (vault) => {
    const apiKeys = new StoredKeys(vault);
    stored.restrictions = new Restrictions(createNameEraser(vault.secret));
    stored.restrictions.replace(await listControls(vault.database), await apiKeys.listEnded());
    stored.key = await apiKeys.find(hashApiKey(token));
  }).catch((error: Error) => note(`Blocks, revocations and stored API keys are not checked. ${error.message}`));
  return stored;
}

/** Returns the token's session, or throws the error that a caller would get. */
export async function verify(token: string, config: Config, agent: Agent | undefined, stored: StoredCredentialState) {
  const egress = createEgress({ allow: config.egress.allow });
  let outage: Error | undefined;
  try {
    const verifiers = await createVerifiers(config.auth ?? developmentAuth(config, agent), {
      egress,
      findApiKey: async () => stored.key,
      production: config.environment === "production",
      onError: (error) => (outage = error),
    });
    return checkStillValid(await verifiers.token(token), stored.restrictions);
  } catch (error) {
    throw outage && (error as A2AError).code === "UNAVAILABLE" ? new UsageError(outage.message) : error;
  } finally {
    await egress.close();
  }
}

function developmentAuth(config: Config, agent: Agent | undefined) {
  const keys = findDevelopmentKeys(dataDirectory(config));
  const scopes = Object.values(agent?.skills ?? {}).flatMap((skill) => skill.scopes);
  return { ...NO_AUTH, apiKeys: keys ? developmentGrants(keys, scopes) : [] };
}

function checkStillValid(session: Session, restrictions: Restrictions): Session {
  const controls = "See legate gate list and legate keys list";
  if (session.expiresAt !== undefined && session.expiresAt <= Date.now()) throw expiredError();
  if (restrictions.refusesCredential(session)) throw new TokenRejected("The credential was revoked", controls);
  if (restrictions.isBlocked(session)) throw new TokenRejected("An operator has blocked this caller", controls);
  return session;
}
