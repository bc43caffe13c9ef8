/** Lists and replays webhooks whose delivery was given up. Each keeps its cursor, so a replay resumes in order. */
import sql, { empty } from "sql-template-tag";
import type { Secret } from "../keys/secret.js";
import type { Principal } from "../store/audit-record.js";
import { isId } from "../store/ids.js";
import type { Storage } from "../store/store.js";
import { RECONFIGURED } from "./context.js";
import { openTarget } from "./target.js";
import { RESET_FAILURES, type WebhookRow } from "./webhook-rows.js";

export interface DeadLetter {
  id: string;
  tenant: string;
  agent: string;
  taskId: string;
  configId: string;
  /** Only the origin is shown, since the rest of the URL may hold a secret. */
  origin: string;
  /** The number of the first event that was not delivered. */
  event: number;
  attempts: number;
  problem: string;
  deadAt: string;
}

const PAGE = 100;

export class DeadLetters {
  /** Without a `tenant`, covers all tenants. */
  constructor(
    private readonly storage: Storage & { secret: Secret },
    private readonly tenant?: string,
  ) {}

  /** Returns one page, oldest webhook first. `nextPageToken` is empty on the last page. */
  async list(pageToken = ""): Promise<{ deadLetters: DeadLetter[]; nextPageToken: string }> {
    const rows = await this.storage.database.read<WebhookRow>(
      sql`${this.dead()} AND serial > ${pageToken} ORDER BY serial LIMIT ${PAGE}`,
    );
    return { deadLetters: rows.map((row) => this.show(row)), nextPageToken: rows[PAGE - 1]?.serial ?? "" };
  }

  /** Schedules a dead letter for delivery again. Returns false if there is none with this id. */
  async replay(id: string, by?: Principal): Promise<boolean> {
    const { database, commits } = this.storage;
    const [row] = isId(id) ? await database.read<WebhookRow>(sql`${this.dead()} AND serial = ${id}`) : [];
    if (!row) return false;
    const query = sql`
      UPDATE webhooks SET ${RESET_FAILURES} WHERE task_id = ${row.task_id} AND serial = ${id} AND dead_at IS NOT NULL`;
    const record = { action: "push.replay", by, tenant: row.tenant, task: row.task_id, detail: { webhook: id } };
    if (await commits.commit([{ query, required: true }], [record])) return false;
    database.signals.publish(RECONFIGURED, row.task_id);
    return true;
  }

  private dead() {
    const scope = this.tenant === undefined ? empty : sql`AND tenant = ${this.tenant}`;
    return sql`SELECT * FROM webhooks WHERE dead_at IS NOT NULL ${scope}`;
  }

  private show(row: WebhookRow): DeadLetter {
    const { id, url } = openTarget(this.storage.secret, row);
    return {
      id: row.serial,
      tenant: row.tenant,
      agent: row.agent,
      taskId: row.task_id,
      configId: id,
      origin: new URL(url).origin,
      event: Math.max(row.delivered + 1, row.opening),
      attempts: row.failures,
      problem: row.problem ?? "",
      deadAt: new Date(row.dead_at ?? 0).toISOString(),
    };
  }
}
