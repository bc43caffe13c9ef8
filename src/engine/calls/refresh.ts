/** Keeps the access token of a sign-in fresh for as long as its task runs. */
import type { Secret } from "../../keys/secret.js";
import {
  type CredentialRow,
  dropCredentialRow,
  putCredentialRow,
  updateCredentialRow,
} from "../../store/credential-rows.js";
import type { Change } from "../../store/database.js";
import { readCredential } from "../../store/journal.js";
import type { SignInTokens, TokenRenewal } from "../ports.js";
import type { Run } from "../run/run.js";

/** A token is refreshed when it has less than this, or less than half of its lifetime, left. */
const MARGIN_MS = 5 * 60_000;

const renewalRow = ({ task, slot }: CredentialRow): CredentialRow => ({ task, slot: `${slot} renewal` });
const context = ({ task, slot }: CredentialRow) => `renewal ${task} ${slot}`;

export function putRenewal(secret: Secret, row: CredentialRow, renewal: TokenRenewal): Change {
  return putCredentialRow(renewalRow(row), secret.seal(JSON.stringify(renewal), context(row)));
}

/** Replaces the stored access token in a slot if it is about to expire. `binding` is what that token is sealed to. */
export async function refreshIfDue({ engine, task }: Run, slot: string, binding: string): Promise<void> {
  const { clock, refreshTokens, secret, store } = engine;
  const row = { task: task.id, slot };
  const sealed = await readCredential(store.database, task.id, renewalRow(row).slot);
  if (!sealed || !refreshTokens) return;
  const renewal: TokenRenewal = JSON.parse(secret.open(sealed, context(row)));
  const { provider, issuedAt, expiresAt } = renewal;
  if (clock.now() < expiresAt - Math.min(MARGIN_MS, (expiresAt - issuedAt) / 2)) return;

  let tokens: SignInTokens | undefined;
  try {
    tokens = await refreshTokens(renewal);
  } catch (error) {
    if (clock.now() < expiresAt) return;
    throw error;
  }
  // Stored whatever has become of this run, since the provider may have spent the old refresh token. The update is
  // refused once the task has ended, and nothing is put back then.
  const changes = [
    ...(tokens ? [updateCredentialRow(row, secret.seal(tokens.accessToken, binding))] : []),
    tokens?.renewal ? putRenewal(secret, row, tokens.renewal) : dropCredentialRow(renewalRow(row), sealed),
  ];
  const action = tokens ? "credential.refresh" : "credential.refuse";
  await store.commits.commit(changes, [{ action, task: task.id, detail: { provider } }]);
}
