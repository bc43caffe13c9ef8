/** Audits refusals and policy decisions. Callers can cause any number, so those over a rate limit are only counted. */

import type { PolicyDecision } from "../gate/rules/evaluator.js";
import type { A2AError } from "../protocol/errors.js";
import type { AuditRecord, Principal } from "../store/audit-record.js";
import type { GroupCommit } from "../store/group-commit.js";
import { TokenBucket } from "../timing/token-bucket.js";

const PER_CALLER_LIMIT = { rate: 10, per: 60_000, burst: 200 };
const TOTAL_LIMIT = { rate: 120, per: 60_000, burst: 5000 };
/** The most distinct summaries in one minute. Any more are counted together as `audit.overflow`. */
const MAX_SUMMARIES = 100;

/** The error codes whose messages are safe to store. Other messages may quote the request. */
const SAFE_CODES = new Set(["UNAUTHENTICATED", "PERMISSION_DENIED", "RATE_LIMITED"]);

export class DecisionLog {
  private readonly all = new TokenBucket(TOTAL_LIMIT);
  private readonly sources = new Map<string, TokenBucket>();
  private readonly summaries = new Map<string, { record: AuditRecord; count: number }>();

  constructor(
    private readonly commits: GroupCommit,
    private readonly onError: (error: unknown) => void,
  ) {}

  refused(
    { code, message }: A2AError,
    { action, by, monitored }: { action: string; by?: Principal | undefined; monitored?: true },
  ): void {
    const reason = SAFE_CODES.has(code) ? message.slice(0, 200) : code;
    const verified = code === "UNAUTHENTICATED" ? false : undefined;
    this.writeRateLimited({ action, by, detail: { verified, allowed: monitored === true, reason, code, monitored } });
  }

  decided({ request: { action, principal, skill, task }, verdict, rule, reason, monitored }: PolicyDecision): void {
    const allowed = monitored || verdict === "allow";
    const detail = { allowed, reason, verdict, rule, skill: skill?.id, monitored: monitored || undefined };
    const record = { action, by: principal, task, detail };
    // A task's own actions are already limited by its budget, and each decision must be logged before the action.
    if (action.startsWith("legate.")) void this.write([record]);
    else this.writeRateLimited(record);
  }

  /** Writes the summaries of the records that were over the rate limit. Call it once a minute, and before closing. */
  async summarize(): Promise<void> {
    const records = [...this.summaries.values()].map(({ record, count }) => ({
      ...record,
      task: undefined,
      detail: { ...record.detail, count },
    }));
    this.summaries.clear();
    const now = performance.now();
    for (const [source, rate] of this.sources) if (rate.isFull(now)) this.sources.delete(source);
    if (records.length > 0) await this.write(records);
  }

  private writeRateLimited(record: AuditRecord): void {
    const { action, by, detail } = record;
    const now = performance.now();
    const source = by?.anonymous ? "anonymous" : (by?.owner ?? "");
    const rate = this.sources.get(source) ?? new TokenBucket(PER_CALLER_LIMIT);
    if (!rate.take(now) && !this.all.take(now)) {
      this.sources.set(source, rate);
      return void this.write([record]);
    }
    let key = [source, action, detail?.code, detail?.verdict, detail?.rule, detail?.monitored].join("\n");
    if (!this.summaries.has(key) && this.summaries.size >= MAX_SUMMARIES) key = "";
    const summary = this.summaries.get(key) ?? { record: key ? record : { action: "audit.overflow" }, count: 0 };
    summary.count++;
    this.summaries.set(key, summary);
  }

  private write(records: AuditRecord[]): Promise<unknown> {
    return this.commits.commit([], records).catch(this.onError);
  }
}
