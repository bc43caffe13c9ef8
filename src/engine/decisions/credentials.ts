/** Credentials that reach a waiting task out of band. */
import { skillForTask } from "../../agent/versions.js";
import { containsCredential } from "../../gate/identity/sessions.js";
import { requireScopes } from "../../gate/scopes.js";
import type { Session } from "../../gate/session.js";
import { invalid } from "../../protocol/errors.js";
import type { Principal } from "../../store/audit-record.js";
import { dropCredentialRow } from "../../store/credential-rows.js";
import { putCredential } from "../../store/journal.js";
import type { TaskRecord } from "../../store/task-record.js";
import { credentialBinding } from "../calls/credential.js";
import { putRenewal } from "../calls/refresh.js";
import type { EngineContext } from "../context.js";
import { CALLER_CREDENTIAL_SLOT } from "../delegation/caller-credential.js";
import { deliver, requireCredentialWait } from "../machine/inputs.js";
import { slots } from "../machine/slots.js";
import { andThen } from "../machine/update.js";
import { readOwnedTask } from "../operations/owned-task.js";
import type { TokenRenewal } from "../ports.js";
import { pendingSignInRow, readCode, redeemCode } from "./sign-in-codes.js";

/** Redacting a shorter credential would corrupt unrelated text in the task's output. */
const MIN_LENGTH = 8;
const MAX_LENGTH = 16 * 1024;

/**
 * Accepts a credential or a sign-in code from the task's owner. If policy asked for more scopes rather than for a
 * credential to a resource, the request's own token is the proof and nothing is stored.
 */
export async function supplyCredential(
  engine: EngineContext,
  session: Session,
  { taskId, name, credential, code }: { taskId: string; name: string; credential?: unknown; code?: unknown },
): Promise<void> {
  const task = await readOwnedTask(engine, session, taskId);
  engine.gate.checkScopes(session.caller, task);
  const slot = slots.credential(name);
  const wait = requireCredentialWait(task, slot, engine.clock.now());
  if (wait.resource === undefined) requireScopes(session.caller, wait.scopes);
  if (slot === CALLER_CREDENTIAL_SLOT) return renewDelegatedCredential(engine, session, task);
  // A sign-in code that was posted in the `credential` field must not reach the handler as a token.
  const typed = code ?? (wait.provider && readCode(credential));
  if (typed !== undefined) {
    const { accessToken, renewal } = await redeemCode(engine, { task: task.id, slot, typed, by: session });
    return storeCredential(engine, task, { slot, credential: accessToken, renewal, by: session });
  }
  // A task that delegates may be asking on a peer's behalf, and the caller's own token must never reach a peer.
  const delegates = skillForTask(engine.agent, task)?.peers?.length;
  if (delegates && wait.resource !== undefined && containsCredential(session, credential))
    throw invalid("credential", "is the one that this request was sent with, which is never passed on to a peer");
  await storeCredential(engine, task, { slot, credential, by: session });
}

async function renewDelegatedCredential({ peers, runner }: EngineContext, session: Session, known: TaskRecord) {
  await runner.advance(known, (task, now) => {
    requireCredentialWait(task, CALLER_CREDENTIAL_SLOT, now);
    const audit = [{ action: "credential.renew", by: session, task: task.id }];
    return andThen({ task, audit }, peers?.storeCallerCredential(task, session));
  });
}

/** Stores a credential encrypted and bound to its task, owner, resource and scopes, and wakes the task. */
export async function storeCredential(
  { hash, runner, secret }: EngineContext,
  known: TaskRecord,
  { slot, credential, renewal, by }: { slot: string; credential: unknown; renewal?: TokenRenewal; by: Principal },
): Promise<void> {
  await runner.advance(known, (task, now) => {
    const wait = requireCredentialWait(task, slot, now);
    const binding = credentialBinding(task, wait);
    const changes =
      wait.resource === undefined ? [] : [putCredential(task.id, slot, secret.seal(validate(credential), binding))];
    if (wait.provider) changes.push(dropCredentialRow(pendingSignInRow(task.id, slot)));
    if (renewal) changes.push(putRenewal(secret, { task: task.id, slot }, renewal));
    const audit = [{ action: "credential.supply", by, task: task.id, detail: { provider: wait.provider } }];
    return andThen({ task, changes, audit }, deliver(task, now, slot, hash(binding)));
  });
}

function validate(credential: unknown): string {
  if (typeof credential === "string" && credential.length >= MIN_LENGTH && credential.length <= MAX_LENGTH)
    return credential;
  throw invalid("credential", `must be a string of ${MIN_LENGTH} to ${MAX_LENGTH} characters`);
}
