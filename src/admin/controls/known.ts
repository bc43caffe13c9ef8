/** Finds the callers, credentials and skills that a deployment has seen, so that a control can be checked against them. */
import sql, { raw } from "sql-template-tag";
import { type CallerIdentity, TARGET_ISSUER } from "../../audit/chain.js";
import type { Config } from "../../config/index.js";
import { dataDirectory } from "../../deployment/deployment.js";
import { developmentGrants, findDevelopmentKeys } from "../../gate/identity/development.js";
import { DEFAULT_TENANT } from "../../gate/identity/sessions.js";
import { StoredKeys } from "../../gate/identity/stored-keys.js";
import type { Vault } from "../../keys/vault.js";
import type { Principal } from "../../store/audit-record.js";
import { EVERY_TENANT } from "../../store/controls.js";
import { readPages } from "../../store/sql-helpers.js";

/** Where a control applies. `tenant` may be `EVERY_TENANT`. */
export interface ControlScope {
  vault: Vault;
  config: Config;
  tenant: string;
}

export interface Holder {
  tenant: string;
  agent: string;
  user?: string | undefined;
}

export interface KnownCredential {
  /** The `credentialId` of the sessions that it opens. */
  id: string;
  holder: Holder;
  /** Set for an API key in the store. */
  apiKey?: string | undefined;
}

/** The searches read only the newest rows, so that a control takes effect quickly on a store of any size. */
const RECENT_ROWS = 20_000;
const PAGE = 1000;

/** Lists the API keys and Basic users, from the store and the configuration. */
export async function listKnownCredentials({ vault, config, tenant }: ControlScope): Promise<KnownCredential[]> {
  const development = config.auth ? undefined : findDevelopmentKeys(dataDirectory(config));
  const configured = [
    ...(development ? developmentGrants(development, []) : (config.auth?.apiKeys ?? [])),
    ...(config.auth?.basic ?? []).map((user) => ({ ...user, hash: user.username, agent: user.agent ?? user.username })),
  ].filter((grant) => tenant === EVERY_TENANT || tenant === (grant.tenant ?? DEFAULT_TENANT));
  const stored = await new StoredKeys(vault).list(tenant === EVERY_TENANT ? undefined : tenant);
  return [
    ...stored.map(({ id, hash, tenant, agent, user }) => ({ id: hash, holder: { tenant, agent, user }, apiKey: id })),
    ...configured.map(({ hash, tenant = DEFAULT_TENANT, agent, user }) => ({
      id: hash,
      holder: { tenant, agent, user },
    })),
  ];
}

/** Yields the callers that hold a known credential, and then the most recent ones in the audit log. */
export async function* readKnownCallers(scope: ControlScope): AsyncGenerator<Omit<CallerIdentity, "issuer">> {
  for (const { holder } of await listKnownCredentials(scope)) yield { ...holder, chain: [] };
  for await (const identity of readRecent(scope, { table: "pseudonyms", key: "pseudonym", column: "identity" })) {
    const caller: CallerIdentity = JSON.parse(identity);
    if (caller.issuer !== TARGET_ISSUER) yield caller;
  }
}

/** Returns the first of these ids with which a recent task was started or signed. */
export async function findInRecentTasks(scope: ControlScope, ids: string[]): Promise<KnownCredential | undefined> {
  // The ids are compared here and not in SQL, because one may be a secret, and a database can log its queries.
  const quoted = ids.map((id) => JSON.stringify(id));
  for await (const record of readRecent(scope, { table: "tasks", key: "id", column: "record" })) {
    if (!quoted.some((id) => record.includes(id))) continue;
    const { caller, credentialId, signedBy }: Principal = JSON.parse(record).principal;
    const id = ids.find((id) => id === credentialId || id === signedBy);
    if (id !== undefined) return { id, holder: { tenant: caller.tenant, agent: caller.agent, user: caller.user } };
  }
  return undefined;
}

/** Whether a recent task or reply used this skill. */
export async function isRecentSkill(scope: ControlScope, skill: string): Promise<boolean> {
  for (const table of ["tasks", "replies"])
    for await (const used of readRecent(scope, { table, key: "id", column: "skill" })) if (used === skill) return true;
  return false;
}

/** Yields one column of a table's newest rows. `key` must sort by time. */
async function* readRecent(
  { vault, tenant }: ControlScope,
  { table, key, column }: Record<"table" | "key" | "column", string>,
): AsyncGenerator<string> {
  type Row = { id: string; tenant: string; value: string };
  const newestFirst = (last?: Row) => sql`
    SELECT ${raw(key)} AS id, tenant, ${raw(column)} AS value FROM ${raw(table)}
    WHERE ${raw(key)} < ${last?.id ?? "~"} ORDER BY ${raw(key)} DESC`;
  let rows = 0;
  for await (const page of readPages(vault.database, PAGE, newestFirst)) {
    for (const row of page) if (tenant === EVERY_TENANT || tenant === row.tenant) yield row.value;
    rows += page.length;
    if (rows >= RECENT_ROWS) return;
  }
}
