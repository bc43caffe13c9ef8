/** Erases callers' names from blocks, API keys and pseudonyms, without changing who has access. */
import sql from "sql-template-tag";
import { addPseudonym, type CallerIdentity, dayPrefix, newPseudonym, TARGET_ISSUER } from "../audit/chain.js";
import type { Deployment } from "../deployment/deployment.js";
import { isWorking, StoredKeys } from "../gate/identity/stored-keys.js";
import { createNameEraser } from "../gate/restrictions.js";
import { EVERY_TENANT, listControls } from "../store/controls.js";
import { readPages, toIds } from "../store/sql-helpers.js";
import { listPeriods } from "./periods.js";
import { deleteBy } from "./remove-tasks.js";
import { type RetentionRules, readOtherAgentsRules } from "./rules.js";
import type { Selection } from "./selection.js";

const STEP = 128;

/** Replaces the selected names in caller blocks with keyed hashes, which still match the same callers. */
export async function hashBlockedNames({ database, commits, secret }: Deployment, selection: Selection): Promise<void> {
  const hide = createNameEraser(secret);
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

/**
 * Deletes the pseudonyms of selected names that an action was done to. The purge misses those of actions on every
 * tenant, and those that name the user as an agent, as a block may.
 */
export async function eraseAuditTargets({ database, commits }: Deployment, selection: Selection): Promise<void> {
  type Row = { id: string; tenant: string; identity: string };
  const targets = (last?: Row) => sql`
    SELECT pseudonym AS id, tenant, identity FROM pseudonyms
    WHERE pseudonym > ${last?.id ?? ""} AND owner LIKE ${`${TARGET_ISSUER}%`} ORDER BY pseudonym`;
  for await (const page of readPages(database, STEP, targets)) {
    const selected = page.filter(({ tenant, identity }) => {
      const { agent, user = agent }: CallerIdentity = JSON.parse(identity);
      return [agent, user].some((name) =>
        selection.covers("", tenant === EVERY_TENANT ? undefined : tenant, { agent: name }),
      );
    });
    if (selected.length > 0) await commits.commit([deleteBy("pseudonyms", "pseudonym", toIds(selected))]);
  }
}

/** Erases the names in the selected API keys that are no longer active. Returns the ids of the active ones. */
export async function eraseApiKeyNames(
  { database, commits, secret, config }: Deployment,
  selection: Selection,
): Promise<string[]> {
  const keys = new StoredKeys({ database, commits, secret, environment: config.environment });
  const active: string[] = [];
  for (const key of await keys.list()) {
    if (!selection.covers(key.id, key.tenant, key)) continue;
    if (isWorking(key)) active.push(key.id);
    else await keys.erase(key.id);
  }
  return active;
}

/** Gives an unused pseudonym to each erased owner who has newer replies, so that a later erasure can find them. */
export async function renewPseudonyms(
  { commits, secret }: Deployment,
  { ownersWithNewerRows: returned }: Selection,
): Promise<void> {
  for (const [owner, { tenant, issuer, agent, user }] of returned)
    await commits.commit([addPseudonym(secret, newPseudonym(), { owner, tenant, issuer, agent, user, chain: [] })]);
}

/** Deletes pseudonyms that are older than the retention periods of audit records and of every agent's replies. */
export async function dropOldPseudonyms(
  deployment: Deployment,
  { rules, now, rest }: { rules: RetentionRules; now: number; rest(): Promise<void> },
) {
  const all = [rules, ...(await readOtherAgentsRules(deployment, rules.agent))];
  const longest = Math.max(rules.retention.audit, ...all.flatMap(({ retention }) => listPeriods(retention, "replies")));
  const old = sql`SELECT pseudonym AS id FROM pseudonyms WHERE pseudonym < ${dayPrefix(Math.max(now - longest, 0))} LIMIT ${STEP}`;
  for (;;) {
    const rows = await deployment.database.read<{ id: string }>(old);
    if (rows.length === 0) return;
    await deployment.commits.commit([deleteBy("pseudonyms", "pseudonym", toIds(rows))]);
    await rest();
  }
}
