/**
 * Anyone who has a sign-in link can open it. So a sign-in's tokens are withheld from the task until its owner posts the
 * confirmation code that was shown to the person who signed in.
 */
import { randomInt } from "node:crypto";
import { A2AError, invalid } from "../../protocol/errors.js";
import type { Principal } from "../../store/audit-record.js";
import {
  type CredentialRow,
  dropCredentialRow,
  putCredentialRow,
  updateCredentialRow,
} from "../../store/credential-rows.js";
import { readCredential } from "../../store/journal.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { requireCredentialWait } from "../machine/inputs.js";
import { revised } from "../machine/revise.js";
import type { SignInTokens } from "../ports.js";

interface PendingSignIn {
  tokens: SignInTokens;
  code: string;
  tries: number;
  expiresAt: number;
}

/** RFC 8628, section 6.1: consonants spell no word, and none is mistaken for a digit. */
const ALPHABET = "BCDFGHJKLMNPQRSTVWXZ";
const LENGTH = 8;
const CODE = new RegExp(`^[${ALPHABET}]{${LENGTH}}$`);
const MAX_TRIES = 5;
export const CODE_MINUTES = 15;

export const pendingSignInRow = (task: string, slot: string): CredentialRow => ({ task, slot: `${slot} held` });
const encryptionContext = ({ task, slot }: CredentialRow) => `sign-in ${task} ${slot}`;

/** Normalizes a code that a person typed. Returns undefined if the value cannot be a code. */
export function readCode(typed: unknown): string | undefined {
  const code = typeof typed === "string" ? typed.replace(/[\s-]/g, "").toUpperCase() : "";
  return CODE.test(code) ? code : undefined;
}

/** Stores a sign-in's tokens, replacing any that are already pending, and returns their confirmation code. */
export async function storePendingTokens(
  { runner, secret }: EngineContext,
  known: TaskRecord,
  { slot, tokens }: { slot: string; tokens: SignInTokens },
): Promise<string> {
  const code = Array.from({ length: LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
  await runner.advance(known, (task, now) => {
    const { provider } = requireCredentialWait(task, slot, now);
    const row = pendingSignInRow(task.id, slot);
    const pending: PendingSignIn = { tokens, code, tries: 0, expiresAt: now + CODE_MINUTES * 60_000 };
    return {
      // Counted as an input, because a task erases its credentials at its end only if `inputs` is set.
      task: revised(task, { inputs: (task.inputs ?? 0) + 1 }),
      changes: [putCredentialRow(row, secret.seal(JSON.stringify(pending), encryptionContext(row)))],
      audit: [{ action: "credential.hold", task: task.id, detail: { provider } }],
    };
  });
  return code;
}

/** Returns the pending tokens if the code is correct. */
export async function redeemCode(
  { clock, secret, store }: EngineContext,
  { task, slot, typed, by }: CredentialRow & { typed: unknown; by: Principal },
): Promise<SignInTokens> {
  const code = readCode(typed);
  if (!code) throw invalid("code", `must be the ${LENGTH} letters that were shown after the sign-in`);
  const row = pendingSignInRow(task, slot);
  for (;;) {
    const sealed = await readCredential(store.database, task, row.slot);
    const pending: PendingSignIn | undefined = sealed && JSON.parse(secret.open(sealed, encryptionContext(row)));
    if (!pending || pending.tries >= MAX_TRIES || pending.expiresAt <= clock.now()) {
      if (pending) await store.commits.commit([dropCredentialRow(row, sealed)]);
      throw new A2AError("CONFLICT", "No sign-in is waiting for a code. Open the sign-in link to get a new one");
    }
    // The attempt is counted before the code is compared, so that concurrent guesses cannot exceed the limit.
    const left = MAX_TRIES - pending.tries - 1;
    const counted = secret.seal(JSON.stringify({ ...pending, tries: pending.tries + 1 }), encryptionContext(row));
    if (await store.commits.commit([updateCredentialRow(row, counted, sealed)])) continue;
    if (code === pending.code) return pending.tokens;

    const record = { action: "credential.refuse", by, task, detail: { code: "WRONG_CODE", left } };
    await store.commits.commit(left > 0 ? [] : [dropCredentialRow(row, counted)], [record]);
    const next = left > 0 ? `Tries left: ${left}` : "The sign-in is discarded. Open the sign-in link again";
    throw invalid("code", `is not the one that was shown after the latest sign-in. ${next}`);
  }
}
