/** Tracks the latest credential of a task's owner (`task.authority`). The task can delegate while that is valid. */
import { skillForTask } from "../../agent/versions.js";
import type { Session } from "../../gate/session.js";
import { putCallerToken, readCallerToken } from "../../store/credential-rows.js";
import type { TaskRecord } from "../../store/task-record.js";
import { deliver } from "../machine/inputs.js";
import { slots } from "../machine/slots.js";
import { andThen, type TaskUpdate } from "../machine/update.js";
import type { EngineOptions, RunContext } from "../options.js";

/** The name under which a task asks for a fresh credential. */
export const CALLER_CREDENTIAL = "legate:authority";
export const CALLER_CREDENTIAL_SLOT = slots.credential(CALLER_CREDENTIAL);

/** A token that expires sooner than this would be rejected by the time it arrived. */
const MARGIN_MS = 250;

const sealContext = ({ id, principal }: TaskRecord) => `authority ${id} ${principal.owner}`;

/** Stores the credential of the owner's request on the task, and wakes the task if it is waiting for one. */
export function storeCallerCredential(
  { agent, clock, secret, exchanging }: Pick<EngineOptions, "agent" | "clock" | "secret"> & { exchanging: Set<string> },
  task: TaskRecord,
  session: Session,
): TaskUpdate | undefined {
  const peers = skillForTask(agent, task)?.peers;
  if (!peers?.length) return undefined;
  const { credential } = session;
  const storesToken = credential?.kind === "token" && peers.some((peer) => exchanging.has(peer));
  // A new task's principal already describes this credential.
  if (!storesToken && task.version === 0) return undefined;
  const step: TaskUpdate = {
    task: { ...task, authority: { ...session } },
    changes: storesToken ? [putCallerToken(task.id, secret.seal(credential.value, sealContext(task)))] : undefined,
  };
  const awaited = task.waits?.some(({ slot }) => slot === CALLER_CREDENTIAL_SLOT);
  return andThen(step, awaited ? deliver(step.task, clock.now(), CALLER_CREDENTIAL_SLOT, null) : undefined);
}

export async function hasValidCredential({ clock, gate }: RunContext, task: TaskRecord): Promise<boolean> {
  const { expiresAt = Number.POSITIVE_INFINITY } = task.authority ?? task.principal;
  if (expiresAt - MARGIN_MS <= Math.max(clock.now(), Date.now())) return false;
  // The original credential is checked on every resume, so only a later one needs a revocation check here.
  return !task.authority || gate.isActive(task.authority);
}

/** Decrypts the caller's own token. It is stored only if one of the skill's peers needs a token exchange. */
export async function loadCallerToken({ secret, store }: RunContext, task: TaskRecord): Promise<string | undefined> {
  const sealed = task.authority && (await readCallerToken(store.database, task.id));
  return sealed && secret.open(sealed, sealContext(task));
}
