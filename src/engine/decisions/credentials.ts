/** Credentials that reach a waiting task out of band. */
import { containsCredential } from "../../gate/identity/sessions.js";
import { requireScopes } from "../../gate/scopes.js";
import type { Session } from "../../gate/session.js";
import { A2AError, invalid } from "../../protocol/errors.js";
import type { Principal } from "../../store/audit-record.js";
import { putCredential } from "../../store/journal.js";
import type { CredentialWait, TaskRecord, Wait } from "../../store/task-record.js";
import { bindingOf } from "../calls/credential.js";
import type { EngineContext } from "../context.js";
import { AUTHORITY_SLOT } from "../delegation/authority.js";
import { credentialSlot } from "../links.js";
import { deliver } from "../machine/inputs.js";
import { andThen } from "../machine/step.js";
import { ownTask } from "../operations/own-task.js";

/** Anything shorter could not be kept out of a task's output without mangling it. */
const MIN_LENGTH = 8;
const MAX_LENGTH = 16 * 1024;

/** The credential that a task is waiting for in this slot. */
export function awaitedCredential(task: TaskRecord, slot: string, now: number): Wait & CredentialWait {
  const wait = task.waits?.find((wait) => wait.slot === slot && wait.until > now);
  if (wait?.kind !== "credential") throw new A2AError("NOT_FOUND", "The task is not waiting for this credential");
  return wait;
}

/** Takes a credential from the task's owner. Where policy asked for a stronger token, the request's own is the proof. */
export async function supplyCredential(
  engine: EngineContext,
  session: Session,
  { taskId, name, credential }: { taskId: string; name: string; credential: unknown },
): Promise<void> {
  const task = await ownTask(engine, session, taskId);
  engine.gate.checkScopes(session.caller, task.skill);
  const slot = credentialSlot(name);
  const wait = awaitedCredential(task, slot, engine.clock.now());
  if (wait.resource === undefined) requireScopes(session.caller, wait.scopes);
  if (slot === AUTHORITY_SLOT) return renewAuthority(engine, session, task);
  // What such a task asks for may be on a peer's behalf.
  if (
    engine.agent.skills[task.skill]?.peers?.length &&
    wait.resource !== undefined &&
    containsCredential(session, credential)
  )
    throw invalid("credential", "is the one that this request was sent with, which is never passed on to a peer");
  await storeCredential(engine, task, { slot, credential, by: session });
}

async function renewAuthority({ peers, runner }: EngineContext, session: Session, known: TaskRecord): Promise<void> {
  await runner.advance(known, (task, now) => {
    awaitedCredential(task, AUTHORITY_SLOT, now);
    const audit = [{ action: "credential.renew", by: session, task: task.id }];
    return andThen({ task, audit }, peers?.entrust(task, session));
  });
}

/** Seals a credential to its task, owner, resource and scopes, and wakes the task. */
export async function storeCredential(
  { hash, runner, secret }: EngineContext,
  known: TaskRecord,
  { slot, credential, by }: { slot: string; credential: unknown; by?: Principal },
): Promise<void> {
  await runner.advance(known, (task, now) => {
    const wait = awaitedCredential(task, slot, now);
    const binding = bindingOf(task, wait);
    const changes =
      wait.resource === undefined ? [] : [putCredential(task.id, slot, secret.seal(checked(credential), binding))];
    const audit = [{ action: "credential.supply", by, task: task.id, detail: { provider: wait.provider } }];
    return andThen({ task, changes, audit }, deliver(task, now, slot, hash(binding)));
  });
}

function checked(credential: unknown): string {
  if (typeof credential === "string" && credential.length >= MIN_LENGTH && credential.length <= MAX_LENGTH)
    return credential;
  throw invalid("credential", `must be a string of ${MIN_LENGTH} to ${MAX_LENGTH} characters`);
}
