/** The operator routes that read a tenant's audit log, its policy decisions and the monitor mode report. */
import type { AuditCursor, AuditEntry } from "../audit/read.js";
import { searchAudit } from "../audit/search.js";
import type { Route } from "../bindings/routes.js";
import { auditFilterSchema } from "../config/operator-input.js";
import type { PolicyEvaluator } from "../gate/rules/evaluator.js";
import { EVERY_TENANT } from "../store/controls.js";
import type { Database } from "../store/database.js";
import { readMonitorReport } from "../store/monitor-counts.js";
import { readRoute } from "./operator.js";
import { pageTokenSchema, parseRequest } from "./parse-request.js";

const cursor = pageTokenSchema(/^(\d{1,15}\.[0-9a-f-]{36}\.\d{1,15})?$/).transform((token): AuditCursor | undefined => {
  const [at, chain, number] = token.split(".");
  return chain ? { at: Number(at), chain, number: Number(number) } : undefined;
});

const filters = auditFilterSchema.extend({ pageToken: cursor.optional() });

/** A request ends after it has found this many entries, or has read the log this many times. */
const PAGE_LIMITS = { entries: 50, reads: 5 };

/** What a page of the log says besides its entries. */
export interface AuditPage {
  nextPageToken: string;
  /** How far back the search has got, if it has not reached the start of the log. */
  searchedTo: string | undefined;
  /** Whether the list includes the records that belong to no tenant. */
  deploymentWide: boolean;
}

interface AuditRoutesOptions {
  database: Database;
  evaluator: PolicyEvaluator;
  isOperatorTenant(tenant: string): boolean;
}

export function auditRoutes({ database, evaluator, isOperatorTenant }: AuditRoutesOptions): Route[] {
  const listing = (name: string, list: string, include: (entry: AuditEntry) => unknown) =>
    readRoute(`/${name}`, async ({ tenant, query }) => {
      const { pageToken, ...filter } = parseRequest(filters, query);
      const deploymentWide = isOperatorTenant(tenant);
      // A request that failed to authenticate has no tenant. Nor does the record of a task that has been deleted.
      const isVisible = (entry: AuditEntry) =>
        entry.tenant === undefined
          ? deploymentWide && entry.task === undefined
          : [tenant, EVERY_TENANT].includes(entry.tenant);
      let found: AuditEntry[] = [];
      let after = pageToken;
      for (let reads = 0; reads < PAGE_LIMITS.reads && found.length < PAGE_LIMITS.entries; reads++) {
        const { entries, next } = await searchAudit(database, filter, { order: "newest", after });
        found = found.concat(entries.filter((entry) => isVisible(entry) && include(entry)));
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
      const page: AuditPage = {
        nextPageToken: after ? `${after.at}.${after.chain}.${after.number}` : "",
        searchedTo: after && new Date(after.at).toISOString(),
        deploymentWide,
      };
      return { [list]: found, ...page };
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
