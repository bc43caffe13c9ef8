/** Stores controls, by which operators block a caller, revoke a credential or switch off a skill. */
import sql, { empty, type Sql } from "sql-template-tag";
import type { Principal } from "./audit-record.js";
import type { Database } from "./database.js";
import { isId, newId } from "./ids.js";
import { commitRevision } from "./revision.js";
import type { Storage } from "./store.js";

export const EVERY_TENANT = "*";

export type ControlTarget =
  | { kind: "caller"; agent?: string | undefined; user?: string | undefined }
  /** A token's `jti`, an API key's hash, or the thumbprint of a certificate or of a key that signs requests. */
  | { kind: "credential"; credential: string }
  | { kind: "skill"; skill: string };

export type Control = ControlTarget & { id: string; tenant: string; since: string };

/** Restricts a query to one tenant's rows. With no tenant, as in a CLI command, it adds no condition. */
export const inTenant = (tenant: string | undefined): Sql => (tenant ? sql`AND tenant = ${tenant}` : empty);

/** Returns every control, or those that apply to one tenant. */
export async function listControls(database: Database, tenant?: string): Promise<Control[]> {
  const applying = tenant ? sql`WHERE tenant IN (${tenant}, ${EVERY_TENANT})` : empty;
  return read(database, sql`${applying} ORDER BY id`);
}

/** Adds a control, or returns the existing control for this target. */
export async function addControl(
  storage: Storage,
  tenant: string,
  target: ControlTarget,
  by?: Principal,
): Promise<Control> {
  const { kind } = target;
  const named = JSON.stringify(target, ["agent", "user", "credential", "skill"]);
  const id = newId();
  const query = sql`INSERT INTO controls VALUES (${id}, ${tenant}, ${kind}, ${named}, ${Date.now()}) ON CONFLICT DO NOTHING`;
  // The target may contain a user's name, so the audit record has only the control's id.
  const detail = { control: id, kind, skill: kind === "skill" ? target.skill : undefined };
  await commitRevision(storage, [{ query, required: true }], [{ action: "control.add", by, tenant, detail }]);
  const [control] = await read(
    storage.database,
    sql`WHERE tenant = ${tenant} AND kind = ${kind} AND target = ${named}`,
  );
  return control ?? addControl(storage, tenant, target, by);
}

/** Returns false if there is no such control. With `by`, only a control of that operator's tenant can be lifted. */
export async function liftControl(storage: Storage, id: string, by?: Principal): Promise<boolean> {
  const [control] = isId(id) ? await read(storage.database, sql`WHERE id = ${id} ${inTenant(by?.caller.tenant)}`) : [];
  if (!control) return false;
  const record = { action: "control.lift", by, tenant: control.tenant, detail: { control: id, kind: control.kind } };
  return commitRevision(storage, [{ query: sql`DELETE FROM controls WHERE id = ${id}`, required: true }], [record]);
}

async function read(database: Database, where: Sql): Promise<Control[]> {
  type Row = { id: string; tenant: string; kind: string; target: string; at: number };
  const rows = await database.read<Row>(sql`SELECT id, tenant, kind, target, at FROM controls ${where}`);
  return rows.map(({ target, at, ...row }) => ({ ...row, ...JSON.parse(target), since: new Date(at).toISOString() }));
}
