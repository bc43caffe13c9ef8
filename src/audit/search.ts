/** Filters the audit log, for the API and the command line. */
import sql, { join, raw, type Sql } from "sql-template-tag";
import type { AuditTarget } from "../store/audit-record.js";
import type { Database } from "../store/database.js";
import { type AuditEntry, type AuditPageOptions, readAudit } from "./read.js";

/** In `action`, `by` and `target`, case is ignored and `*` matches any text. */
export interface AuditFilter {
  action?: string | undefined;
  /** The agent or the user who acted. */
  by?: string | undefined;
  /** The agent, user or credential that was acted on. */
  target?: string | undefined;
  task?: string | undefined;
  since?: number | undefined;
  until?: number | undefined;
  allowed?: boolean | undefined;
  monitored?: boolean | undefined;
}

/** Returns the matching entries in the next page of blocks, and a cursor if there may be more. */
export async function searchAudit(database: Database, filter: AuditFilter, page: AuditPageOptions) {
  const { entries, next } = await readAudit(database, { ...page, where: selectBlocks(filter) });
  return { entries: entries.filter((entry) => matches(entry, filter)), next };
}

/**
 * Refusals, monitored decisions and records with a target are rare among the records of ordinary traffic, so each has a
 * partial index. A query uses one only if it repeats the index's condition literally.
 */
const blocksWith = (text: string) => raw(`records LIKE '%${text}%'`);

function selectBlocks({ since, until, allowed, monitored, target }: AuditFilter): Sql {
  const conditions = [
    sql`TRUE`,
    since !== undefined && sql`at >= ${since}`,
    until !== undefined && sql`at < ${until}`,
    allowed === false && blocksWith('allowed":false'),
    monitored === true && blocksWith('monitored":true'),
    target !== undefined && blocksWith('target":'),
  ];
  return join(
    conditions.filter((condition) => condition !== false),
    " AND ",
  );
}

function matches(entry: AuditEntry, { action, by, target, task, allowed, monitored }: AuditFilter): boolean {
  return (
    (action === undefined || matchesPattern(entry.action, action)) &&
    (by === undefined || hasName(entry.caller, by)) &&
    (target === undefined || hasName(entry.target, target)) &&
    (task === undefined || entry.task === task) &&
    (allowed === undefined || entry.decision?.allowed === allowed) &&
    (monitored === undefined || (entry.detail?.monitored === true) === monitored)
  );
}

const hasName = ({ agent, user, credential }: AuditTarget = {}, pattern: string) =>
  [agent, user, credential].some((name) => name !== undefined && matchesPattern(name, pattern));

/** Uses no regular expression, because a pattern with many stars would make one backtrack for too long. */
function matchesPattern(name: string, pattern: string): boolean {
  const text = name.toLowerCase();
  const [first = "", ...middle] = pattern.toLowerCase().split("*");
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.slice(position).endsWith(last);
}
