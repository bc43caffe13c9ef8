/**
 * Task queries for a tenant's operators. There is no index by tenant, since it would slow every send. Instead, a query
 * scans a limited range of ids, which sort by time, and returns where it stopped.
 */
import sql, { empty, join, type Sql } from "sql-template-tag";
import type { Outcome } from "../agent/effect.js";
import { isTerminal } from "../protocol/states.js";
import type { TaskState } from "../protocol/types.js";
import type { Database } from "./database.js";
import { idAt, idTime, isId } from "./ids.js";
import { PAUSE_REASONS, type PauseReason, type TaskRecord } from "./task-record.js";
import { asKey } from "./task-rows.js";

/** The most rows that one query may scan. */
export const SCAN_LIMIT = 10_000;
const TIME_LENGTH = 13;
/** Sorts after every id. */
const END = "g";

export interface TaskSearch {
  /** A task id or its end, a context id, or the start of a calling agent's or a user's name. */
  q?: string | undefined;
  skill?: string | undefined;
  state?: TaskState | undefined;
  /** `none` is a task that has not ended. */
  outcome?: Outcome | "none" | undefined;
  paused?: PauseReason | "any" | undefined;
  /** Only tasks that ended with a compensation that did not run. */
  uncompensated?: boolean | undefined;
  /** Only unfinished tasks that a restore has marked, whether or not they have paused. */
  restored?: boolean | undefined;
  /** Only tasks that have been retried, or only those that have not. */
  retried?: boolean | undefined;
  /** The `next` of the previous page. */
  before?: string | undefined;
  size: number;
}

export interface TaskSample {
  id: string;
  skill: string;
  outcome: Outcome | null;
  updated_at: number;
}

export class TenantTasks {
  private readonly own: Sql;

  constructor(
    private readonly database: Database,
    private readonly scope: { tenant: string; agent: string },
  ) {
    this.own = sql`tenant = ${scope.tenant} AND agent = ${scope.agent}`;
  }

  async record(id: string): Promise<TaskRecord | undefined> {
    return isId(id) ? (await this.records(sql`tasks WHERE id = ${id} AND ${this.own}`))[0] : undefined;
  }

  /** Newest first. A page may be short or empty and still have a `next`. */
  async search(search: TaskSearch): Promise<{ tasks: TaskRecord[]; next?: string | undefined }> {
    const { q, skill, state, outcome, paused, uncompensated, restored, retried, before = END, size } = search;
    const terms = [this.own, sql`id < ${before}`];
    if (skill) terms.push(sql`skill = ${skill}`);
    if (state) terms.push(sql`state = ${state}`);
    if (outcome) terms.push(outcome === "none" ? sql`outcome IS NULL` : sql`outcome = ${outcome}`);
    if (restored) terms.push(sql`outcome IS NULL AND record LIKE '%"restoredAt":%'`);
    if (retried !== undefined) terms.push(sql`record ${retried ? empty : sql`NOT`} LIKE '%"retriedAs":%'`);
    if (paused && uncompensated) return { tasks: [] };

    let smallSet = outcome === "none" || restored || (state && !isTerminal(state)) ? sql`outcome IS NULL` : undefined;
    if (q) {
      const exact = (await this.record(q)) ? sql`id = ${q}` : await this.inContext(q);
      terms.push(exact ?? this.matching(q));
      smallSet = exact ?? smallSet;
    }

    const readPage = async (rows: Sql, floor?: string) => {
      const found = await this.records(sql`${rows} AND ${join(terms, " AND ")} ORDER BY id DESC LIMIT ${size + 1}`);
      return { tasks: found.slice(0, size), next: found.length > size ? found[size - 1]?.id : floor };
    };
    if (paused || uncompensated) {
      const reasons = paused === "any" ? PAUSE_REASONS : [paused ?? "uncompensated"];
      const flags = sql`SELECT task_id FROM flagged_tasks WHERE ${this.own} AND reason IN (${join(reasons)})`;
      return readPage(sql`tasks WHERE id IN (${flags} AND task_id < ${before})`);
    }
    if (smallSet && (await this.count(smallSet)) <= SCAN_LIMIT) {
      // The limit keeps the planner on the small index, although that index is not ordered by id.
      return readPage(sql`(SELECT * FROM tasks WHERE ${smallSet} LIMIT ${2 * SCAN_LIMIT}) AS few WHERE TRUE`);
    }
    const indexCondition = this.indexFor(search);
    const within = async (scanLimit: number) => {
      const floor = await this.findScanEnd(sql`${indexCondition} AND id < ${before}`, scanLimit);
      return readPage(sql`tasks WHERE ${indexCondition} AND id >= ${floor ?? ""}`, floor);
    };
    // Try a short range first, since finding the end of a full range costs more than most pages do.
    const near = await within(SCAN_LIMIT / 10);
    return near.tasks.length === size || !near.next ? near : within(SCAN_LIMIT);
  }

  /** Returns the newest tasks created between two times, up to the scan limit, for the overview's statistics. */
  async samples(from: number, to: number): Promise<{ samples: TaskSample[]; since: number }> {
    const floor = (await this.findScanEnd(sql`id >= ${idAt(from)} AND id < ${idAt(to)}`)) ?? idAt(from);
    const samples = await this.database.read<TaskSample>(sql`
      SELECT id, skill, outcome, updated_at FROM tasks WHERE id >= ${floor} AND id < ${idAt(to)} AND ${this.own}`);
    return { samples, since: idTime(floor) };
  }

  /** Counts unfinished tasks by state, and unknown outcomes. `exact` is false if a count reached the scan limit. */
  async countOpen(): Promise<{ states: Partial<Record<TaskState, number>>; unknown: number; exact: boolean }> {
    const unfinished = sql`outcome IS NULL`;
    const rows = await this.database.read<{ state: TaskState; total: number }>(sql`
      SELECT state, count(*) AS total FROM (SELECT tenant, agent, state FROM tasks WHERE ${unfinished} LIMIT ${SCAN_LIMIT}) AS few
      WHERE ${this.own} GROUP BY state`);
    const unknown = await this.count(this.indexFor({ outcome: "unknown" }));
    const exact = Math.max(unknown, await this.count(unfinished)) <= SCAN_LIMIT;
    return { states: Object.fromEntries(rows.map(({ state, total }) => [state, total])), unknown, exact };
  }

  /** Returns the best partial index's condition, which a query must repeat verbatim for the planner to use it. */
  private indexFor({ state, outcome }: Pick<TaskSearch, "state" | "outcome">): Sql {
    if (outcome === "unknown") return sql`${this.own} AND outcome = 'unknown'`;
    const unsuccessful = outcome
      ? outcome !== "completed" && outcome !== "none"
      : state && isTerminal(state) && state !== "TASK_STATE_COMPLETED";
    return unsuccessful ? sql`${this.own} AND outcome <> 'completed'` : sql`TRUE`;
  }

  private async inContext(contextId: string): Promise<Sql | undefined> {
    const context = sql`context = ${asKey(contextId)}`;
    const found = await this.database.read(sql`
      SELECT 1 FROM (SELECT tenant, agent FROM tasks WHERE ${context} LIMIT ${SCAN_LIMIT}) AS few WHERE ${this.own} LIMIT 1`);
    return found.length > 0 ? context : undefined;
  }

  /** Matches an id's suffix, or a prefix of the agent or user in the record's JSON, where `agent` follows `tenant`. */
  private matching(text: string): Sql {
    const literal = (text: string) => text.replace(/[!%_]/g, "!$&");
    const start = asKey(text).slice(0, -1);
    const has = (json: string) => sql`lower(record) LIKE lower(${`%${literal(json)}%`}) ESCAPE '!'`;
    const idEnd = /^[0-9a-f-]{4,36}$/.test(text) ? sql`OR id LIKE ${`%${text}`}` : empty;
    return sql`(${has(`"tenant":${asKey(this.scope.tenant)},"agent":${start}`)} OR ${has(`"user":${start}`)} ${idEnd})`;
  }

  /** Returns where a scan of these rows must stop, if anywhere: only an id's time, as it may be another tenant's. */
  private async findScanEnd(where: Sql, scanLimit = SCAN_LIMIT): Promise<string | undefined> {
    const [row] = await this.database.read<{ id: string }>(
      sql`SELECT id FROM tasks WHERE ${where} ORDER BY id DESC LIMIT 1 OFFSET ${scanLimit}`,
    );
    return row?.id.slice(0, TIME_LENGTH);
  }

  private async count(where: Sql): Promise<number> {
    const [row] = await this.database.read<{ total: number }>(
      sql`SELECT count(*) AS total FROM (SELECT 1 FROM tasks WHERE ${where} LIMIT ${SCAN_LIMIT + 1}) AS few`,
    );
    return row?.total ?? 0;
  }

  private async records(from: Sql): Promise<TaskRecord[]> {
    const rows = await this.database.read<{ record: string }>(sql`SELECT record FROM ${from}`);
    return rows.map(({ record }) => JSON.parse(record));
  }
}
