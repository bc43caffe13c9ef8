/**
 * Stores the errors of `reply` skills, which have no task to hold them. Each is a row of `replies` with an empty
 * context, so it is in no conversation, and is swept, erased and exported like any reply.
 */
import sql from "sql-template-tag";
import type { Principal } from "./audit-record.js";
import type { Change, Database } from "./database.js";
import { idAt, isId } from "./ids.js";
import type { ErrorReport } from "./task-record.js";

export interface FailedReply {
  /** The error id that the caller was given. */
  id: string;
  skill: string;
}

const PAGE_SIZE = 50;
/** The most rows that `count` reads. */
const COUNT_LIMIT = 10_000;

export function addFailedReply(
  { owner, caller }: Principal,
  { id, agent, skill, at, error }: FailedReply & { agent: string; at: number; error: ErrorReport },
): Change {
  return {
    query: sql`INSERT INTO replies (id, owner, tenant, agent, skill, context, at, messages, turn)
      VALUES (${id}, ${owner}, ${caller.tenant}, ${agent}, ${skill}, '', ${at}, ${JSON.stringify({ error })}, 0)`,
  };
}

/** Reads the failed replies of one tenant. */
export class FailedReplies {
  private readonly own;

  constructor(
    private readonly database: Database,
    { tenant, agent }: { tenant: string; agent: string },
  ) {
    this.own = sql`replies WHERE context = '' AND tenant = ${tenant} AND agent = ${agent}`;
  }

  /** Newest first. `next` is the `before` of the next page. */
  async list(before = "g"): Promise<{ replies: (FailedReply & { at: number })[]; next: string | undefined }> {
    const rows = await this.database.read<FailedReply & { at: number }>(
      sql`SELECT id, skill, at FROM ${this.own} AND id < ${before} ORDER BY id DESC LIMIT ${PAGE_SIZE + 1}`,
    );
    return { replies: rows.slice(0, PAGE_SIZE), next: rows.length > PAGE_SIZE ? rows[PAGE_SIZE - 1]?.id : undefined };
  }

  async error(id: string): Promise<ErrorReport | undefined> {
    if (!isId(id)) return undefined;
    const [row] = await this.database.read<{ messages: string }>(sql`SELECT messages FROM ${this.own} AND id = ${id}`);
    return row && JSON.parse(row.messages).error;
  }

  /** Counts the failures since a time, by skill. */
  async count(since: number): Promise<Record<string, number>> {
    const rows = await this.database.read<{ skill: string; total: number }>(sql`
      SELECT skill, count(*) AS total FROM (SELECT skill FROM ${this.own} AND id >= ${idAt(since)} LIMIT ${COUNT_LIMIT}) AS few
      GROUP BY skill`);
    return Object.fromEntries(rows.map(({ skill, total }) => [skill, total]));
  }
}
