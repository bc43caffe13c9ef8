/** Queries for the scheduler: nodes' leases, and the tasks that are due, orphaned or paused. */
import sql, { empty, join, type Sql } from "sql-template-tag";
import type { Change, Database } from "./database.js";
import type { PauseReason, TaskRecord } from "./task-record.js";

export interface NodeCapability {
  agent: string;
  versions: readonly { major: number; skills: readonly string[] }[];
}

/** A node's index among the live nodes. Due tasks are partitioned among them by the last two digits of their ids. */
export interface NodeShare {
  index: number;
  of: number;
}

/** A cursor over one owner's tasks, ordered by due time. */
export interface DuePosition {
  dueAt: number;
  id: string;
}

export interface DuePage {
  owner: string;
  limit: number;
  after?: DuePosition | undefined;
  share?: NodeShare | undefined;
}

/** Extends a node's lease. `now` is the database's own time. */
export const renewLeaseQuery = (now: Sql, node: string, lease: number): Sql =>
  sql`UPDATE nodes SET expires_at = ${now} + ${lease} WHERE id = ${node}`;

export class SchedulerStore {
  constructor(private readonly database: Database) {}

  join(node: string, lease: number): Change {
    return { query: sql`INSERT INTO nodes (id, expires_at) VALUES (${node}, ${this.database.now} + ${lease})` };
  }

  /** Rejected if another node has evicted this one. */
  renew(node: string, lease: number): Change {
    return { query: renewLeaseQuery(this.database.now, node, lease), required: true };
  }

  leave(node: string): Change {
    return { query: sql`DELETE FROM nodes WHERE id = ${node}` };
  }

  /** Returns the database's clock, which decides when leases expire. */
  async time(): Promise<number> {
    const [row] = await this.database.read<{ now: number }>(sql`SELECT ${this.database.now} AS now`);
    return row?.now as number;
  }

  /**
   * Returns the change, if any, that evicts other nodes whose leases have expired, which orphans their tasks. A lease
   * that ends more than `longest` ms from now predates a clock correction, and is evicted too.
   */
  async evictions(node: string, longest = 2 ** 40): Promise<Change[]> {
    const expired = sql`FROM nodes WHERE expires_at - ${this.database.now} NOT BETWEEN 0 AND ${longest} AND id <> ${node}`;
    const rows = await this.database.read(sql`SELECT id ${expired}`);
    return rows.length > 0 ? [{ query: sql`DELETE ${expired}` }] : [];
  }

  /** Returns this node's partition of the due tasks, or undefined if it is the only node. */
  async share(node: string): Promise<NodeShare | undefined> {
    const rows = await this.database.read<{ id: string }>(sql`SELECT id FROM nodes ORDER BY id`);
    const index = rows.findIndex(({ id }) => id === node);
    return rows.length > 1 && index >= 0 ? { index, of: rows.length } : undefined;
  }

  /** Returns the tasks whose node no longer exists. */
  orphans(agent: string): Promise<TaskRecord[]> {
    return this.records(sql`
      SELECT record FROM tasks
      WHERE outcome IS NULL AND node > '' AND node NOT IN (SELECT id FROM nodes) AND agent = ${agent}`);
  }

  runningElsewhere(agent: string, node: string) {
    return this.database.read<{ owner: string; tenant: string; skill: string; total: number }>(sql`
      SELECT owner, tenant, skill, count(*) AS total FROM tasks
      WHERE outcome IS NULL AND node > '' AND node <> ${node} AND node IN (SELECT id FROM nodes) AND agent = ${agent}
      GROUP BY owner, tenant, skill`);
  }

  /**
   * Takes the first `limit` tasks that became due after `after`, plus any tied with the last, and returns their owners.
   * `through` is the last due time. `limit` and `count` include every agent's tasks, but `owners` only this agent's.
   */
  async dueOwners(agent: string, after: number, now: number, limit: number) {
    const dueBy = (time: number) =>
      sql`FROM tasks WHERE outcome IS NULL AND node = '' AND due_at > ${after} AND due_at <= ${time}`;
    const [page] = await this.database.read<{ total: number; last: number | null }>(sql`
      SELECT count(*) AS total, max(due_at) AS last FROM (SELECT due_at ${dueBy(now)} ORDER BY due_at LIMIT ${limit}) page`);
    const [count, through] = [page?.total ?? 0, page?.last ?? after];
    const distinct = sql`SELECT DISTINCT tenant, owner ${dueBy(through)} AND agent = ${agent}`;
    const owners = count > 0 ? await this.database.read<{ tenant: string; owner: string }>(distinct) : [];
    return { owners, through, count };
  }

  /** Returns one owner's due tasks that no node holds, longest overdue first. */
  due(
    { agent, versions }: NodeCapability,
    now: number,
    { owner, limit, after, share }: DuePage,
  ): Promise<TaskRecord[]> {
    // The first condition matches the index tasks_waiting, and no other index can serve it.
    return this.records(sql`
      SELECT record FROM tasks
      WHERE coalesce(outcome, node) = '' AND owner = ${owner} AND agent = ${agent} AND due_at <= ${now}
        ${after ? sql`AND (due_at, id) > (${after.dueAt}, ${after.id})` : empty} ${share ? inShare(share) : empty}
        AND ${runsOn(versions)}
      ORDER BY due_at, id LIMIT ${limit}`);
  }

  /** Tells the other nodes what this one can run. */
  announce(node: string, capability: NodeCapability): Change {
    return { query: sql`UPDATE nodes SET capability = ${JSON.stringify(capability)} WHERE id = ${node}` };
  }

  /** Returns the agent's due tasks that no node, including this one, can run. */
  async stranded(own: NodeCapability, now: number, limit: number): Promise<TaskRecord[]> {
    const nodes = await this.database.read<{ capability: string }>(
      sql`SELECT DISTINCT capability FROM nodes WHERE capability IS NOT NULL`,
    );
    const all = [own, ...nodes.map(({ capability }): NodeCapability => JSON.parse(capability))];
    const versions = all.flatMap(({ agent, versions }) => (agent === own.agent ? versions : []));
    return this.records(sql`
      SELECT record FROM tasks
      WHERE outcome IS NULL AND node = '' AND due_at <= ${now} AND agent = ${own.agent} AND NOT ${runsOn(versions)}
      LIMIT ${limit}`);
  }

  /** Returns the tasks that are paused for this reason and that this capability can run, in id order. */
  paused(
    { agent, versions }: NodeCapability,
    reason: PauseReason,
    { after, limit }: { after: string; limit: number },
  ): Promise<TaskRecord[]> {
    return this.records(sql`
      SELECT record FROM flagged_tasks f JOIN tasks t ON t.id = f.task_id
      WHERE f.agent = ${agent} AND f.reason = ${reason} AND f.task_id > ${after} AND ${runsOn(versions)}
      ORDER BY f.task_id LIMIT ${limit}`);
  }

  /** Returns the agent's tasks that become due after `now`, soonest first. */
  ahead(agent: string, now: number, limit: number): Promise<TaskRecord[]> {
    return this.records(sql`
      SELECT record FROM tasks
      WHERE outcome IS NULL AND node = '' AND due_at > ${now} AND agent = ${agent} ORDER BY due_at LIMIT ${limit}`);
  }

  /** Returns the next time after `now` at which any task becomes due. */
  async nextDue(now: number): Promise<number | undefined> {
    const [row] = await this.database.read<{ due_at: number }>(sql`
      SELECT due_at FROM tasks WHERE outcome IS NULL AND node = '' AND due_at > ${now} ORDER BY due_at LIMIT 1`);
    return row?.due_at;
  }

  private async records(query: Sql): Promise<TaskRecord[]> {
    const rows = await this.database.read<{ record: string }>(query);
    return rows.map((row) => JSON.parse(row.record));
  }
}

function runsOn(versions: NodeCapability["versions"]): Sql {
  const each = versions.map(({ major, skills }) => sql`(major = ${major} AND skill IN (${join(["", ...skills])}))`);
  return join(each, " OR ", "(", ")");
}

function inShare({ index, of }: NodeShare): Sql {
  const digits = (value: number) => value.toString(16).padStart(2, "0");
  const start = (place: number) => Math.floor((256 * place) / of);
  return sql`AND substr(id, 35) BETWEEN ${digits(start(index))} AND ${digits(start(index + 1) - 1)}`;
}
