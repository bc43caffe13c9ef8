/** The SQL for webhooks. A `webhooks` row has a cursor on its task's log. `outbox` marks tasks with new events. */
import sql, { join, type Sql } from "sql-template-tag";
import type { Change, Database, Statement } from "../store/database.js";
import { newId } from "../store/ids.js";

/** The columns that change during delivery. A webhook is idle, due, leased by a node, or dead. */
export interface DeliveryProgress {
  /** The node that holds the lease until `due_at`, or "". */
  node: string;
  /** When the next attempt is due or the lease expires. Null when the webhook is idle or dead. */
  due_at: number | null;
  /** The number of the last event delivered. `position` is a log offset at or before the next one. */
  delivered: number;
  position: number;
  failures: number;
  failing_since: number | null;
  problem: string | null;
  dead_at: number | null;
}

export interface WebhookRow extends DeliveryProgress {
  task_id: string;
  /** A keyed hash of the configuration's id. */
  slot: string;
  /** A unique id. Unlike the configuration's id, it is never reused after a deletion. */
  serial: string;
  version: number;
  /** The number of the last event included in the first delivery, which is the Task. */
  opening: number;
  agent: string;
  tenant: string;
  owner: string;
  /** A keyed hash of the URL's origin. */
  destination: string;
  sealed: string;
}

/** The slot of a notification about an approval begins with this. Its task's owner cannot see or change it. */
export const NOTIFICATION_SLOT = "notification:";

export const isNotification = ({ slot }: WebhookRow): boolean => slot.startsWith(NOTIFICATION_SLOT);

/** The origins and owners that are at their concurrency limit on this node. */
export interface SaturatedKeys {
  destinations: readonly string[];
  owners: readonly string[];
}

const UPDATED_COLUMNS = {
  task_id: "text",
  slot: "text",
  serial: "text",
  version: "integer",
  node: "text",
  due_at: "integer",
  delivered: "integer",
  position: "integer",
  failures: "integer",
  failing_since: "integer",
  problem: "text",
  dead_at: "integer",
} as const;

const ADVANCE: Statement = {
  kind: "advance",
  table: "webhooks",
  key: ["task_id", "slot", "serial"],
  columns: UPDATED_COLUMNS,
};

const INSERT: Statement = {
  kind: "insert",
  table: "webhooks",
  key: ["task_id", "slot"],
  columns: {
    ...UPDATED_COLUMNS,
    opening: "integer",
    agent: "text",
    tenant: "text",
    owner: "text",
    destination: "text",
    sealed: "text",
  },
};

const INSERT_OUTBOX: Statement = {
  kind: "insert",
  table: "outbox",
  key: ["task_id", "id"],
  columns: { task_id: "text", id: "text" },
};

const rowChange = (statement: Statement, row: WebhookRow): Change => ({
  statement,
  values: Object.keys(statement.columns).map((name) => row[name as keyof WebhookRow]),
});

export const addWebhook = (row: WebhookRow): Change => rowChange(INSERT, row);

/** Stores a row's progress, only if the stored version is `row.version - 1`. */
export const advanceWebhook = (row: WebhookRow): Change => rowChange(ADVANCE, row);

/** Adds an outbox row, which marks that the task's idle webhooks may have events to deliver. */
export const addOutboxRow = (taskId: string): Change => ({ statement: INSERT_OUTBOX, values: [taskId, newId()] });

/** Clears past failures and makes a webhook due, leaving any lease as it is. */
export const RESET_FAILURES = sql`version = version + 1, failures = 0, failing_since = NULL, problem = NULL, dead_at = NULL,
  due_at = CASE node WHEN '' THEN 0 ELSE due_at END`;

/** Replaces a webhook's URL and credentials, and keeps its cursor. */
export function replaceWebhook(row: Pick<WebhookRow, "task_id" | "slot" | "destination" | "sealed">): Change {
  return {
    query: sql`UPDATE webhooks SET destination = ${row.destination}, sealed = ${row.sealed}, ${RESET_FAILURES}
      WHERE task_id = ${row.task_id} AND slot = ${row.slot}`,
  };
}

export function removeWebhook(taskId: string, slot: string): Change {
  return { query: sql`DELETE FROM webhooks WHERE task_id = ${taskId} AND slot = ${slot}` };
}

/** A condition on a webhook `w`: it has events to deliver, but is neither scheduled nor leased. */
export const IDLE_AND_BEHIND = sql`w.due_at IS NULL AND w.dead_at IS NULL AND EXISTS (
  SELECT 1 FROM task_log l WHERE l.task_id = w.task_id AND l.position >= w.position AND l.last_event > w.delivered)`;

const UNNEEDED_OUTBOX_ROWS = sql`
  FROM outbox o WHERE NOT EXISTS (SELECT 1 FROM webhooks w WHERE w.task_id = o.task_id AND ${IDLE_AND_BEHIND})`;

/** Bounds the time that one trim adds to a commit. */
const TRIM = 2000;

export class WebhookTable {
  constructor(
    private readonly database: Database,
    private readonly agent: string,
  ) {}

  /** The webhooks that the task's owner registered, oldest first. */
  async listForTask(taskId: string): Promise<WebhookRow[]> {
    const rows = await this.database.read<WebhookRow>(
      sql`SELECT * FROM webhooks WHERE task_id = ${taskId} AND agent = ${this.agent} ORDER BY serial`,
    );
    return rows.filter((row) => !isNotification(row));
  }

  async findBySlot(taskId: string, slot: string): Promise<WebhookRow | undefined> {
    const [row] = await this.database.read<WebhookRow>(
      sql`SELECT * FROM webhooks WHERE task_id = ${taskId} AND slot = ${slot} AND agent = ${this.agent}`,
    );
    return row;
  }

  /** Returns the webhooks whose retry is due or whose lease has expired, then the idle ones with new events. */
  async findWithWork(now: number, saturated: SaturatedKeys, limit: number): Promise<WebhookRow[]> {
    const wanted = sql`${noneOf(sql`destination`, saturated.destinations)} AND ${noneOf(sql`owner`, saturated.owners)}`;
    const due = await this.database.read<WebhookRow>(sql`
      SELECT * FROM webhooks WHERE agent = ${this.agent} AND due_at <= ${now} AND ${wanted}
      ORDER BY due_at LIMIT ${limit}`);
    const behind = await this.database.read<WebhookRow>(sql`
      SELECT * FROM webhooks w WHERE task_id IN (SELECT task_id FROM outbox)
        AND ${IDLE_AND_BEHIND} AND agent = ${this.agent} AND ${wanted} LIMIT ${limit}`);
    return [...due, ...behind];
  }

  /** The database's time, and the next time after it at which a webhook falls due. */
  async times(): Promise<{ now: number; next: number | null }> {
    const { now } = this.database;
    const [times] = await this.database.read<{ now: number; next: number | null }>(sql`
      SELECT ${now} AS now, (SELECT min(due_at) FROM webhooks WHERE agent = ${this.agent} AND due_at > ${now}) AS next`);
    return times as { now: number; next: number | null };
  }

  /** Returns a change that deletes a batch of outbox rows that no idle webhook needs, and whether more may remain. */
  async trimOutbox(): Promise<{ change: Change; more: boolean } | undefined> {
    const [row] = await this.database.read<{ spent: number }>(
      sql`SELECT count(*) AS spent FROM (SELECT 1 ${UNNEEDED_OUTBOX_ROWS} LIMIT ${TRIM}) t`,
    );
    if (!row?.spent) return undefined;
    const query = sql`DELETE FROM outbox WHERE (task_id, id) IN (SELECT task_id, id ${UNNEEDED_OUTBOX_ROWS} LIMIT ${TRIM})`;
    return { change: { query }, more: row.spent === TRIM };
  }

  /** Releases every lease. Safe only in a process that is the store's only sender. */
  releaseAll(): Change {
    return {
      query: sql`UPDATE webhooks SET node = '', due_at = 0, version = version + 1
        WHERE agent = ${this.agent} AND due_at > 0 AND node <> ''`,
    };
  }
}

const noneOf = (column: Sql, values: readonly string[]) => sql`${column} NOT IN (${join(["", ...values])})`;
