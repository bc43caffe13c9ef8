/** Erases callers' names from blocks, API keys and pseudonyms, without changing who has access. */
import sql from "sql-template-tag";
import { dayOf, introduce, newPseudonym } from "../audit/chain.js";
import type { Deployment } from "../deployment/deployment.js";
import { StoredKeys } from "../gate/identity/stored-keys.js";
import { nameHider } from "../gate/restrictions.js";
import { EVERY_TENANT, listControls } from "../store/controls.js";
import { idsOf } from "../store/sql-lists.js";
import { periodsOf } from "./periods.js";
import { deleteBy } from "./remove.js";
import { type Rules, rulesOfOthers } from "./rules.js";
import type { Selection } from "./selection.js";

/** Replaces the selected names in caller blocks with keyed hashes, which still match the same callers. */
export async function hideBlocked({ database, commits, secret }: Deployment, selection: Selection): Promise<void> {
  const hide = nameHider(secret);
  for (const control of await listControls(database)) {
    if (control.kind !== "caller") continue;
    const { id, tenant } = control;
    const hidden = (name: string | undefined) =>
      name && selection.covers(id, tenant === EVERY_TENANT ? undefined : tenant, { agent: name }) ? hide(name) : name;
    const [agent, user] = [hidden(control.agent), hidden(control.user)];
    if (agent === control.agent && user === control.user) continue;
    const target = JSON.stringify({ agent, user });
    await commits.commit([
      // An identical row exists if the caller was blocked, erased and blocked again.
      {
        query: sql`DELETE FROM controls WHERE tenant = ${tenant} AND kind = 'caller' AND target = ${target} AND id <> ${id}`,
      },
      { query: sql`UPDATE controls SET target = ${target} WHERE id = ${id}` },
    ]);
  }
}

/** Erases the names in the selected API keys that are no longer active. Returns the ids of the active ones. */
export async function eraseKeys(
  { database, commits, secret, config }: Deployment,
  selection: Selection,
): Promise<string[]> {
  const keys = new StoredKeys({ database, commits, secret, environment: config.environment });
  const working: string[] = [];
  for (const key of await keys.list()) {
    if (!selection.covers(key.id, key.tenant, key)) continue;
    const ended = key.revokedAt !== undefined || [key.retiresAt, key.expiresAt].some((at) => at && at <= Date.now());
    if (ended) await keys.erase(key.id);
    else working.push(key.id);
  }
  return working;
}

/** Gives an unused pseudonym to each erased owner who has newer replies, so that a later erasure can find them. */
export async function nameReturned({ commits, secret }: Deployment, { returned }: Selection): Promise<void> {
  for (const [owner, { tenant, issuer, agent, user }] of returned)
    await commits.commit([introduce(secret, newPseudonym(), { owner, tenant, issuer, agent, user, chain: [] })]);
}

const STEP = 128;

/** Deletes pseudonyms that are older than the retention periods of audit records and of every agent's replies. */
export async function dropOldNames(
  deployment: Deployment,
  { rules, now, rest }: { rules: Rules; now: number; rest(): Promise<void> },
) {
  const all = [rules, ...(await rulesOfOthers(deployment, rules.agent))];
  const longest = Math.max(rules.retention.audit, ...all.flatMap(({ retention }) => periodsOf(retention, "replies")));
  const old = sql`SELECT pseudonym AS id FROM pseudonyms WHERE pseudonym < ${dayOf(Math.max(now - longest, 0))} LIMIT ${STEP}`;
  for (;;) {
    const rows = await deployment.database.read<{ id: string }>(old);
    if (rows.length === 0) return;
    await deployment.commits.commit([deleteBy("pseudonyms", "pseudonym", idsOf(rows))]);
    await rest();
  }
}
