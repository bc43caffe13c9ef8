/** The operator routes that read a tenant's audit log, its policy decisions and the monitor mode report. */
import { z } from "zod";
import { type AuditCursor, type AuditEntry, readAudit } from "../audit/read.js";
import type { Route } from "../bindings/routes.js";
import { flag } from "../config/values.js";
import type { PolicyEvaluator } from "../gate/rules/evaluator.js";
import type { Database } from "../store/database.js";
import { readMonitorReport } from "../store/monitor-counts.js";
import { readRoute } from "./operator.js";
import { pageTokenSchema, parseRequest } from "./parse-request.js";

const cursor = pageTokenSchema(/^(\d{1,15}\.[0-9a-f-]{36}\.\d{1,15})?$/).transform((token): AuditCursor | undefined => {
  const [at, chain, number] = token.split(".");
  return chain ? { at: Number(at), chain, number: Number(number) } : undefined;
});

const filters = z.object({
  pageToken: cursor.optional(),
  action: z.string().optional(),
  task: z.string().optional(),
  allowed: flag.optional(),
});

/** A request ends after it has found this many entries, or has read the log this many times. */
const PAGE_LIMITS = { entries: 50, reads: 5 };

export function auditRoutes(database: Database, evaluator: PolicyEvaluator): Route[] {
  const listing = (name: string, list: string, include: (entry: AuditEntry) => unknown) =>
    readRoute(`/${name}`, async ({ tenant, query }) => {
      const { pageToken, action, task, allowed } = parseRequest(filters, query);
      const matchesFilters = (entry: AuditEntry) =>
        entry.tenant === tenant &&
        include(entry) &&
        (action === undefined || entry.action === action) &&
        (task === undefined || entry.task === task) &&
        (allowed === undefined || entry.decision?.allowed === allowed);
      let found: AuditEntry[] = [];
      let after = pageToken;
      for (let reads = 0; reads < PAGE_LIMITS.reads && found.length < PAGE_LIMITS.entries; reads++) {
        const { entries, next } = await readAudit(database, { order: "newest", after });
        found = found.concat(entries.filter(matchesFilters));
        after = next;
        if (!after) break;
      }
      // A cursor points to a block of the log, so a page must end at the end of a block.
      const last = found[PAGE_LIMITS.entries - 1];
      if (last) {
        const [chain = "", number] = last.id.split("/");
        found = found.slice(0, found.findLastIndex(({ id }) => id.startsWith(`${chain}/${number}/`)) + 1);
        after = { at: Date.parse(last.at), chain, number: Number(number) };
      }
      return { [list]: found, nextPageToken: after ? `${after.at}.${after.chain}.${after.number}` : "" };
    });

  return [
    listing("audit", "entries", () => true),
    listing("decisions", "decisions", (entry) => entry.decision),
    readRoute("/monitor", async ({ tenant }) => ({
      mode: evaluator.ruleSet.mode,
      findings: await readMonitorReport(database, tenant),
    })),
  ];
}
