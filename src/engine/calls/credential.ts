import type { CredentialRequest } from "../../agent/task.js";
import { readCredential } from "../../store/journal.js";
import type { CredentialWait, TaskRecord } from "../../store/task-record.js";
import { createSlotToken } from "../decisions/slot-tokens.js";
import { slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import { diverged } from "../run/divergence.js";
import type { Run } from "../run/run.js";
import type { Waiting } from "../run/waits.js";
import { refreshIfDue } from "./refresh.js";

/** The associated data of a credential's encryption, so that it decrypts only for this task, resource and scopes. */
export function credentialBinding(
  task: TaskRecord,
  { resource, scopes }: Pick<CredentialWait, "resource" | "scopes">,
): string {
  return JSON.stringify(["credential", task.id, task.principal.owner, resource, scopes.toSorted()]);
}

/** `task.credential`: waits until the task's owner supplies a credential, and returns it. */
export async function credential(run: Run, call: Call, request: CredentialRequest): Promise<string> {
  const { calls, engine, journal, task } = run;
  const { name, label } = call;
  const { resource, scopes = [], prompt, provider } = request ?? {};
  if (typeof resource !== "string") throw run.authoringError(`${label} needs { resource }, which says what it is for`);
  if (!Array.isArray(scopes) || !scopes.every((scope) => /^\S+$/.test(scope))) {
    throw run.authoringError(`The scopes of ${label} must be a list of names without spaces`);
  }
  if (provider !== undefined && !engine.providers?.includes(provider)) {
    throw run.authoringError(
      `${label} names the provider "${provider}", which is not under oauth in the configuration`,
    );
  }

  const slot = slots.credential(name);
  let entry = journal.get(slot);
  const wanted: CredentialWait = { kind: "credential", name, resource, scopes, provider };
  for (; !entry; entry = journal.get(slot)) await run.waits.wait(call, credentialWaiting(run, slot, wanted, prompt));
  const binding = credentialBinding(task, { resource, scopes });
  if (entry.value !== engine.hash(binding))
    throw run.pause(
      diverged(label, `${label} asks for another resource or other scopes than those that it was given for`),
    );
  await calls.deliverIfWanted(call, entry);
  return run.hold(async () => {
    if (provider !== undefined) await refreshIfDue(run, slot, binding);
    return suppliedCredential(run, slot, { resource, scopes });
  });
}

/** Decrypts the credential in a slot. From then on the run redacts it from everything that it stores. */
export async function suppliedCredential(
  { engine, secrets, task }: Run,
  slot: string,
  wanted: Pick<CredentialWait, "resource" | "scopes">,
): Promise<string> {
  const sealed = await readCredential(engine.store.database, task.id, slot);
  const value = engine.secret.open(sealed ?? "", credentialBinding(task, wanted));
  secrets.add(value);
  return value;
}

/** A wait in AUTH_REQUIRED, whose message says which credential is needed and where to send it. */
export function credentialWaiting(run: Run, slot: string, wanted: CredentialWait, prompt?: string): Waiting {
  const { engine, task, waits } = run;
  const { name, resource, scopes, provider } = wanted;
  const url = `${engine.publicUrl()}/_legate/tasks/${task.id}/credentials/${encodeURIComponent(name)}`;
  const signInUrl =
    provider && `${engine.publicUrl()}/_legate/sign-in/${createSlotToken(engine.secret, task.id, slot)}`;
  const what = resource === undefined ? "a token of its owner" : `a credential for ${resource}`;
  const need = prompt ?? `This task needs ${what}${scopes.length > 0 ? ` with the scopes ${scopes.join(" ")}` : ""}.`;
  const how = signInUrl
    ? `Sign in at ${signInUrl} and, if that shows a code, POST it as { "code" } to ${url}`
    : `POST it to ${url}, never in a message.`;
  return {
    wait: { ...wanted, slot, until: waits.deadline(slot, engine.settings.deadlines.waiting) },
    text: run.output.checkText(`${need} ${how}`, "A credential's prompt"),
    legate: {
      credential: { name, scopes: [...scopes], url, ...(resource && { resource }), ...(signInUrl && { signInUrl }) },
    },
  };
}
