/** Finds the rows that belong to a task, a user or a tenant, for both erasure and export. */
import sql, { empty, raw } from "sql-template-tag";
import {
  type CallerNames,
  type DataSubject,
  findUserCutoff,
  laterCutoff,
  type SubjectMatcher,
  subjectKey,
} from "../store/data-subject.js";
import type { Database } from "../store/database.js";
import { readPages } from "../store/sql-helpers.js";
import type { TaskRecord } from "../store/task-record.js";
import { OWNER_TABLES } from "./tables.js";

/** A cutoff that sorts above every id, and so selects all of a subject's rows. */
const ANY_TIME = "~";

interface Row {
  id: string;
  owner: string;
  tenant: string;
}

export interface SelectedTask extends Row {
  outcome: string | null;
}

interface ScanOptions {
  table: string;
  key: string;
  /** An extra column to read, besides the key, the owner and the tenant. */
  also?: string;
  after?: string;
}

const PAGE = 2000;
/** Rows yielded at once, and so deleted in one transaction. */
const BATCH = 256;

/** Scans whole tables, since an index by tenant or user would slow every send. */
export class Selection {
  /** Cached cutoffs of the selected owners, and of every tenant seen so far. */
  private readonly owners = new Map<string, string>();
  private readonly tenants = new Map<string, string>();
  /** The identities of the owners seen so far. */
  private readonly known = new Map<string, OwnerIdentity>();
  /** Selected owners who also have replies newer than their cutoff. */
  readonly ownersWithNewerRows = new Map<string, OwnerIdentity>();

  /** Pass `only` if `matcher` selects a single subject, which allows a faster scan. */
  constructor(
    private readonly database: Database,
    private readonly matcher: SubjectMatcher,
    readonly only?: DataSubject,
  ) {}

  static of(database: Database, subject: DataSubject): Selection {
    const name = subjectKey(subject);
    const matches = (other: DataSubject) => other.kind === subject.kind && subjectKey(other) === name;
    return new Selection(database, (other) => (matches(other) ? ANY_TIME : undefined), subject);
  }

  /** Yields the selected tasks with ids above `after`, oldest first. */
  async *tasks(after = ""): AsyncGenerator<SelectedTask[]> {
    const rows = this.scan<SelectedTask>({ table: "tasks", key: "id", also: "outcome", after });
    yield* inBatches(rows, async (row) => {
      if (this.needsIdentity(row)) await this.identifyFromTask(row);
      return row.id < this.findCutoff(row) || this.matcher({ kind: "task", task: row.id }) !== undefined;
    });
  }

  /** Yields a table's selected rows, with their key as `id`. Call `tasks` first, since tasks also identify owners. */
  async *owned(table: keyof typeof OWNER_TABLES, after = ""): AsyncGenerator<Row[]> {
    if (this.only?.kind === "task") return;
    const pseudonyms = this.scan<Row & { identity: string }>({
      table: "pseudonyms",
      key: "pseudonym",
      also: "identity",
    });
    for await (const page of pseudonyms)
      for (const row of page) if (this.needsIdentity(row)) this.identify(row, JSON.parse(row.identity));
    const { key } = OWNER_TABLES[table];
    // Only an id encodes a row's creation time, so rows with other keys are selected regardless of the cutoff.
    if (key === "id") yield* inBatches(this.scan({ table, key, after }), (row) => this.selectsOwned(row));
    else yield* inBatches(this.scan({ table, key }), (row) => this.findCutoff(row) !== "");
  }

  async tenantsIn(table: string): Promise<string[]> {
    const rows = await this.database.read<{ tenant: string }>(sql`SELECT DISTINCT tenant FROM ${raw(table)}`);
    return rows.map(({ tenant }) => tenant).filter((tenant) => this.matcher({ kind: "tenant", tenant }));
  }

  /** Whether a row with this id and caller is selected. A row without a tenant applies to every tenant. */
  covers(id: string, tenant: string | undefined, named: CallerNames): boolean {
    if (tenant !== undefined && id < (this.matcher({ kind: "tenant", tenant }) ?? "")) return true;
    const seenTenants = this.only?.kind === "user" ? [this.only.tenant] : [...this.tenants.keys()];
    return (tenant === undefined ? seenTenants : [tenant]).some(
      (each) => id < findUserCutoff(this.matcher, each, named),
    );
  }

  private scan<R extends Row>({ table, key, also, after = "" }: ScanOptions): AsyncGenerator<R[]> {
    const columns = raw([`${key} AS id`, "owner", "tenant", also].filter(Boolean).join(", "));
    const one = this.only?.kind === "task" ? sql`AND id = ${this.only.task}` : empty;
    const query = (last?: R) =>
      sql`SELECT ${columns} FROM ${raw(table)} WHERE ${raw(key)} > ${last?.id ?? after} ${one} ORDER BY ${raw(key)}`;
    return readPages(this.database, PAGE, query);
  }

  private selectsOwned(row: Row): boolean {
    const limit = this.findCutoff(row);
    if (row.id < limit) return true;
    const known = limit && this.known.get(row.owner);
    if (known) this.ownersWithNewerRows.set(row.owner, known);
    return false;
  }

  private findCutoff({ owner, tenant }: Row): string {
    const ofTenant = this.tenants.get(tenant) ?? this.matcher({ kind: "tenant", tenant }) ?? "";
    this.tenants.set(tenant, ofTenant);
    return laterCutoff(ofTenant, this.owners.get(owner));
  }

  private needsIdentity({ owner, tenant }: Row): boolean {
    const { only } = this;
    return (!only || (only.kind === "user" && only.tenant === tenant)) && !this.known.has(owner);
  }

  /** Pseudonyms would miss a task created just after an erasure, while a node still used the deleted pseudonym. */
  private async identifyFromTask(row: Row): Promise<void> {
    const [found] = await this.database.read<{ record: string }>(sql`SELECT record FROM tasks WHERE id = ${row.id}`);
    if (!found) return;
    const { issuer, caller } = (JSON.parse(found.record) as TaskRecord).principal;
    this.identify(row, { issuer, agent: caller.agent, user: caller.user });
  }

  private identify({ owner, tenant }: Row, identity: CallerNames & { issuer: string }) {
    const limit = findUserCutoff(this.matcher, tenant, identity);
    if (limit) this.owners.set(owner, limit);
    this.known.set(owner, { tenant, issuer: identity.issuer, agent: identity.agent, user: identity.user });
  }
}

type OwnerIdentity = CallerNames & { issuer: string; tenant: string };

async function* inBatches<R>(pages: AsyncIterable<R[]>, selects: (row: R) => boolean | Promise<boolean>) {
  const batch: R[] = [];
  for await (const page of pages) {
    for (const row of page) if ((await selects(row)) && batch.push(row) === BATCH) yield batch.splice(0);
  }
  if (batch.length > 0) yield batch;
}
