/** A task may delegate for as long as its owner's latest credential lasts. */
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

/** A token that ends sooner than this would be refused on arrival. */
const MARGIN_MS = 250;

const bindingOf = ({ id, principal }: TaskRecord) => `authority ${id} ${principal.owner}`;

/** Takes the credential of the owner's request as the task's authority, and wakes a task that waits for one. */
export function entrust(
  { agent, clock, secret, exchanging }: Pick<EngineOptions, "agent" | "clock" | "secret"> & { exchanging: Set<string> },
  task: TaskRecord,
  session: Session,
): Step | undefined {
  const peers = skillForTask(agent, task)?.peers;
  if (!peers?.length) return undefined;
  const { credential } = session;
  const keeps = credential?.kind === "token" && peers.some((peer) => exchanging.has(peer));
  // A new task's authority is its principal.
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
  // The first credential is checked whenever the task resumes. A later one can be revoked too.
  return !task.authority || gate.isInGoodStanding(task.authority);
}

/** The caller's own token, where it was kept. */
export async function callersToken({ secret, store }: RunContext, task: TaskRecord): Promise<string | undefined> {
  const sealed = task.authority && (await keptToken(store.database, task.id));
  return sealed && secret.open(sealed, bindingOf(task));
}
