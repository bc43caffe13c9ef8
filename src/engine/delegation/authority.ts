/** Tracks the latest credential of a task's owner (`task.authority`). The task can delegate while that is valid. */
import { skillForTask } from "../../agent/versions.js";
import type { Session } from "../../gate/session.js";
import { keepToken, keptToken } from "../../store/authority.js";
import type { TaskRecord } from "../../store/task-record.js";
import { deliver } from "../machine/inputs.js";
import { slots } from "../machine/slots.js";
import { andThen, type Step } from "../machine/step.js";
import type { EngineOptions, RunContext } from "../options.js";

/** The name under which a task asks for a fresh credential. */
export const AUTHORITY = "legate:authority";
export const AUTHORITY_SLOT = slots.credential(AUTHORITY);

/** A token that expires sooner than this would be rejected by the time it arrived. */
const MARGIN_MS = 250;

const bindingOf = ({ id, principal }: TaskRecord) => `authority ${id} ${principal.owner}`;

/** Stores the credential of the owner's request on the task, and wakes the task if it is waiting for one. */
export function entrust(
  { agent, clock, secret, exchanging }: Pick<EngineOptions, "agent" | "clock" | "secret"> & { exchanging: Set<string> },
  task: TaskRecord,
  session: Session,
): Step | undefined {
  const peers = skillForTask(agent, task)?.peers;
  if (!peers?.length) return undefined;
  const { credential } = session;
  const keeps = credential?.kind === "token" && peers.some((peer) => exchanging.has(peer));
  // A new task's principal already describes this credential.
  if (!keeps && task.version === 0) return undefined;
  const step: Step = {
    task: { ...task, authority: { ...session } },
    changes: keeps ? [keepToken(task.id, secret.seal(credential.value, bindingOf(task)))] : undefined,
  };
  const awaited = task.waits?.some(({ slot }) => slot === AUTHORITY_SLOT);
  return andThen(step, awaited ? deliver(step.task, clock.now(), AUTHORITY_SLOT, null) : undefined);
}

export async function hasAuthority({ clock, gate }: RunContext, task: TaskRecord): Promise<boolean> {
  const { expiresAt = Number.POSITIVE_INFINITY } = task.authority ?? task.principal;
  if (expiresAt - MARGIN_MS <= Math.max(clock.now(), Date.now())) return false;
  // The original credential is checked on every resume, so only a later one needs a revocation check here.
  return !task.authority || gate.isInGoodStanding(task.authority);
}

/** Decrypts the caller's own token. It is stored only if one of the skill's peers needs a token exchange. */
export async function callersToken({ secret, store }: RunContext, task: TaskRecord): Promise<string | undefined> {
  const sealed = task.authority && (await keptToken(store.database, task.id));
  return sealed && secret.open(sealed, bindingOf(task));
}
