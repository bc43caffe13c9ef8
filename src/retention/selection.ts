/** Finds what belongs to a task, a user or a tenant. Erasing and exporting select alike. */
import sql, { empty, raw } from "sql-template-tag";
import { laterCutoff, limitFor, type Named, nameOf, type Subject, type Wanted } from "../store/data-subject.js";
import type { Database } from "../store/database.js";
import type { TaskRecord } from "../store/task-record.js";
import { OF_OWNER } from "./tables.js";

/** Sorts above every id. */
const ANY_TIME = "~";

interface Row {
  id: string;
  owner: string;
  tenant: string;
}

export interface SelectedTask extends Row {
  outcome: string | null;
}

interface WalkOptions {
  table: string;
  key: string;
  /** A column beside the key, the owner and the tenant. */
  also?: string;
  after?: string;
}

const PAGE = 2000;
/** Rows given at once, and so removed in one transaction. */
const BATCH = 256;

/** No index leads from a tenant or a user to their rows, since every send would pay for it. Tables are walked instead. */
export class Selection {
  /** What `wanted` says of the owners who stand for a selected user, and of every tenant, met so far. */
  private readonly owners = new Map<string, string>();
  private readonly tenants = new Map<string, string>();
  /** Owners who have been identified. */
  private readonly known = new Map<string, Known>();
  /** The selected owners who have replies that are too new to be selected. */
  readonly returned = new Map<string, Known>();

  /** `only` saves work where a single subject is wanted. */
  constructor(
    private readonly database: Database,
    private readonly wanted: Wanted,
    readonly only?: Subject,
  ) {}

  static of(database: Database, subject: Subject): Selection {
    const name = nameOf(subject);
    return new Selection(
      database,
      (other) => (other.kind === subject.kind && nameOf(other) === name ? ANY_TIME : undefined),
      subject,
    );
  }

  /** The selected tasks with ids above `after`, oldest first. */
  async *tasks(after = ""): AsyncGenerator<SelectedTask[]> {
    const rows = this.walk<SelectedTask>({ table: "tasks", key: "id", also: "outcome", after });
    yield* inBatches(rows, async (row) => {
      if (this.needs(row)) await this.identifyFromTask(row);
      return row.id < this.limitOf(row) || this.wanted({ kind: "task", task: row.id }) !== undefined;
    });
  }

  /** The selected rows of a table, each with its key as `id`. Walk the tasks first: they too say who an owner is. */
  async *owned(table: keyof typeof OF_OWNER, after = ""): AsyncGenerator<Row[]> {
    if (this.only?.kind === "task") return;
    const pseudonyms = this.walk<Row & { identity: string }>({
      table: "pseudonyms",
      key: "pseudonym",
      also: "identity",
    });
    for await (const page of pseudonyms)
      for (const row of page) if (this.needs(row)) this.identify(row, JSON.parse(row.identity));
    const { key } = OF_OWNER[table];
    // Only an id tells when a row was made.
    if (key === "id") yield* inBatches(this.walk({ table, key, after }), (row) => this.selectsOwned(row));
    else yield* inBatches(this.walk({ table, key }), (row) => this.limitOf(row) !== "");
  }

  /** The selected tenants that have rows in a table. */
  async tenantsIn(table: string): Promise<string[]> {
    const rows = await this.database.read<{ tenant: string }>(sql`SELECT DISTINCT tenant FROM ${raw(table)}`);
    return rows.map(({ tenant }) => tenant).filter((tenant) => this.wanted({ kind: "tenant", tenant }));
  }

  /** Whether a record that has this id, and names this caller, is selected. With no tenant, it is in all of them. */
  covers(id: string, tenant: string | undefined, named: Named): boolean {
    if (tenant !== undefined && id < (this.wanted({ kind: "tenant", tenant }) ?? "")) return true;
    const met = this.only?.kind === "user" ? [this.only.tenant] : [...this.tenants.keys()];
    return (tenant === undefined ? met : [tenant]).some((each) => id < limitFor(this.wanted, each, named));
  }

  private async *walk<R extends Row>({ table, key, also, after = "" }: WalkOptions): AsyncGenerator<R[]> {
    const columns = raw([`${key} AS id`, "owner", "tenant", also].filter(Boolean).join(", "));
    const one = this.only?.kind === "task" ? sql`AND id = ${this.only.task}` : empty;
    for (let last: string | undefined = after; last !== undefined; ) {
      const page: R[] = await this.database.read<R>(
        sql`SELECT ${columns} FROM ${raw(table)} WHERE ${raw(key)} > ${last} ${one} ORDER BY ${raw(key)} LIMIT ${PAGE}`,
      );
      yield page;
      last = page[PAGE - 1]?.id;
    }
  }

  private selectsOwned(row: Row): boolean {
    const limit = this.limitOf(row);
    if (row.id < limit) return true;
    const known = limit && this.known.get(row.owner);
    if (known) this.returned.set(row.owner, known);
    return false;
  }

  private limitOf({ owner, tenant }: Row): string {
    const ofTenant = this.tenants.get(tenant) ?? this.wanted({ kind: "tenant", tenant }) ?? "";
    this.tenants.set(tenant, ofTenant);
    return laterCutoff(ofTenant, this.owners.get(owner));
  }

  private needs({ owner, tenant }: Row): boolean {
    const { only } = this;
    return (!only || (only.kind === "user" && only.tenant === tenant)) && !this.known.has(owner);
  }

  /** The pseudonyms alone would miss a task made just after an erasure, while a node still used the deleted one. */
  private async identifyFromTask(row: Row): Promise<void> {
    const [found] = await this.database.read<{ record: string }>(sql`SELECT record FROM tasks WHERE id = ${row.id}`);
    if (!found) return;
    const { issuer, caller } = (JSON.parse(found.record) as TaskRecord).principal;
    this.identify(row, { issuer, agent: caller.agent, user: caller.user });
  }

  private identify({ owner, tenant }: Row, identity: Named & { issuer: string }) {
    const limit = limitFor(this.wanted, tenant, identity);
    if (limit) this.owners.set(owner, limit);
    this.known.set(owner, { tenant, issuer: identity.issuer, agent: identity.agent, user: identity.user });
  }
}

type Known = Named & { issuer: string; tenant: string };

async function* inBatches<R>(pages: AsyncIterable<R[]>, selects: (row: R) => boolean | Promise<boolean>) {
  const batch: R[] = [];
  for await (const page of pages) {
    for (const row of page) if ((await selects(row)) && batch.push(row) === BATCH) yield batch.splice(0);
  }
  if (batch.length > 0) yield batch;
}
