/** Stores controls, by which operators block a caller, revoke a credential or switch off a skill. */
import sql, { empty, type Sql } from "sql-template-tag";
import type { AuditRecord, AuditTarget, Principal } from "./audit-record.js";
import type { Database } from "./database.js";
import { newId } from "./ids.js";
import { commitRevision } from "./revision.js";
import type { Storage } from "./store.js";

export const EVERY_TENANT = "*";

export type ControlTarget =
  | { kind: "caller"; agent?: string | undefined; user?: string | undefined }
  /** A token's `jti`, an API key's hash, or the thumbprint of a certificate or of a key that signs requests, or a hash of one. */
  | { kind: "credential"; credential: string }
  | { kind: "skill"; skill: string };

export type Control = ControlTarget & { id: string; tenant: string; since: string };

/** Restricts a query to one tenant's rows. With `undefined`, as in a CLI command, it adds no condition. */
export const inTenant = (tenant: string | undefined): Sql =>
  tenant === undefined ? empty : sql`AND tenant = ${tenant}`;

/** Returns every control, or those that apply to one tenant. */
export async function listControls(database: Database, tenant?: string): Promise<Control[]> {
  const applying = tenant === undefined ? empty : sql`WHERE tenant IN (${tenant}, ${EVERY_TENANT})`;
  return read(database, sql`${applying} ORDER BY id`);
}

interface ControlChange {
  by?: Principal | undefined;
  /** The caller that a revoked credential belongs to, for the audit log. */
  holder?: (AuditTarget & { tenant: string }) | undefined;
}

/** Adds a control, or returns the existing control for this target. */
export async function addControl(
  storage: Storage,
  tenant: string,
  target: ControlTarget,
  change: ControlChange = {},
): Promise<Control> {
  const { kind } = target;
  const named = JSON.stringify(target, ["agent", "user", "credential", "skill"]);
  const id = newId();
  const query = sql`INSERT INTO controls VALUES (${id}, ${tenant}, ${kind}, ${named}, ${Date.now()}) ON CONFLICT DO NOTHING`;
  const record = toAuditRecord("control.add", { ...target, id, tenant }, change);
  await commitRevision(storage, [{ query, required: true }], [record]);
  const [control] = await read(
    storage.database,
    sql`WHERE tenant = ${tenant} AND kind = ${kind} AND target = ${named}`,
  );
  return control ?? addControl(storage, tenant, target, change);
}

/** Returns false if the control has already been lifted. */
export function liftControl(storage: Storage, control: Control, change: ControlChange): Promise<boolean> {
  const query = sql`DELETE FROM controls WHERE id = ${control.id}`;
  return commitRevision(storage, [{ query, required: true }], [toAuditRecord("control.lift", control, change)]);
}

function toAuditRecord(
  action: string,
  control: ControlTarget & Pick<Control, "id" | "tenant">,
  { by, holder }: ControlChange,
): AuditRecord {
  const record = { action, by, tenant: control.tenant, detail: { control: control.id, kind: control.kind } };
  if (control.kind === "skill") return { ...record, detail: { ...record.detail, skill: control.skill } };
  if (control.kind === "caller") return { ...record, target: { agent: control.agent, user: control.user } };
  // Every tenant can read the record of a control for every tenant, so one that names a holder goes to the holder's.
  const { tenant = control.tenant, ...names } = holder ?? {};
  return { ...record, tenant, target: { ...names, credential: control.credential } };
}

async function read(database: Database, where: Sql): Promise<Control[]> {
  type Row = { id: string; tenant: string; kind: string; target: string; at: number };
  const rows = await database.read<Row>(sql`SELECT id, tenant, kind, target, at FROM controls ${where}`);
  return rows.map(({ target, at, ...row }) => ({ ...row, ...JSON.parse(target), since: new Date(at).toISOString() }));
}
