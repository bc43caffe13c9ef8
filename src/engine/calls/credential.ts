import type { CredentialRequest } from "../../agent/task.js";
import { readCredential } from "../../store/journal.js";
import type { CredentialWait, TaskRecord } from "../../store/task-record.js";
import { credentialSlot, linkToken } from "../links.js";
import type { Run } from "../run/run.js";
import type { Waiting } from "../run/waits.js";

/** What a sealed credential is bound to. It opens for nothing else. */
export function bindingOf(task: TaskRecord, { resource, scopes }: Pick<CredentialWait, "resource" | "scopes">): string {
  return JSON.stringify(["credential", task.id, task.principal.owner, resource, scopes.toSorted()]);
}

export async function credential(run: Run, name: string, request: CredentialRequest): Promise<string> {
  const { calls, engine, task } = run;
  calls.declare("credential", name);
  const { resource, scopes = [], prompt, provider } = request ?? {};
  const call = `task.credential(${JSON.stringify(name)})`;
  if (typeof resource !== "string") throw run.mistake(`${call} needs { resource }, which says what it is for`);
  if (!Array.isArray(scopes) || !scopes.every((scope) => /^\S+$/.test(scope))) {
    throw run.mistake(`The scopes of ${call} must be a list of names without spaces`);
  }
  if (provider !== undefined && !engine.providers?.includes(provider)) {
    throw run.mistake(`${call} names the provider "${provider}", which is not under oauth in the configuration`);
  }

  const slot = credentialSlot(name);
  const entry = calls.journal.get(slot);
  if (!entry) {
    const waiting = credentialWaiting(run, slot, { kind: "credential", name, resource, scopes, provider }, prompt);
    return calls.waits.add({ ...waiting, call: name });
  }
  const binding = bindingOf(task, { resource, scopes });
  if (entry.value !== engine.hash(binding))
    throw run.mistake(`${call} asked for another resource or other scopes when it first ran`);
  const value = await calls.holding(() => suppliedCredential(run, slot, { resource, scopes }));
  await calls.replay(entry);
  return value;
}

/** Opens the credential in a slot. From then on the run keeps it out of all that it stores. */
export async function suppliedCredential(
  { engine, secrets, task }: Run,
  slot: string,
  wanted: Pick<CredentialWait, "resource" | "scopes">,
): Promise<string> {
  const sealed = await readCredential(engine.store.database, task.id, slot);
  const value = engine.secret.open(sealed ?? "", bindingOf(task, wanted));
  secrets.add(value);
  return value;
}

/** A wait in AUTH_REQUIRED, which says what is wanted and where to bring it. */
export function credentialWaiting(run: Run, slot: string, wanted: CredentialWait, prompt?: string): Waiting {
  const { calls, engine, task } = run;
  const { name, resource, scopes, provider } = wanted;
  const url = `${engine.publicUrl()}/_legate/tasks/${task.id}/credentials/${encodeURIComponent(name)}`;
  const signInUrl = provider && `${engine.publicUrl()}/_legate/sign-in/${linkToken(engine.secret, task.id, slot)}`;
  const what = resource === undefined ? "a token of its owner" : `a credential for ${resource}`;
  const need = prompt ?? `This task needs ${what}${scopes.length > 0 ? ` with the scopes ${scopes.join(" ")}` : ""}.`;
  const how = signInUrl ? `Sign in at ${signInUrl}` : `POST it to ${url}, never in a message.`;
  return {
    wait: { ...wanted, slot, until: calls.waits.deadline(slot, engine.settings.deadlines.waiting) },
    text: run.output.note(`${need} ${how}`, "A credential's prompt"),
    legate: {
      credential: { name, scopes: [...scopes], url, ...(resource && { resource }), ...(signInUrl && { signInUrl }) },
    },
  };
}
