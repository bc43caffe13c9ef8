/** Counts how often each rule would have stopped a request, for the report of monitor mode. */
import sql from "sql-template-tag";
import { inTenant } from "./controls.js";
import type { Database } from "./database.js";
import type { Storage } from "./store.js";

export interface MonitorFinding {
  tenant: string;
  rule: string;
  verdict: string;
  action: string;
  skill: string;
}

/** Counts in memory and flushes to the store in the background, so that requests need no extra write. */
export class MonitorCounter {
  private counts = new Map<string, MonitorFinding & { total: number }>();

  constructor(private readonly storage: Storage) {}

  add(finding: MonitorFinding, total = 1): void {
    const { tenant, rule, verdict, action, skill } = finding;
    const key = [tenant, rule, verdict, action, skill].join("\n");
    this.counts.set(key, { ...finding, total: total + (this.counts.get(key)?.total ?? 0) });
  }

  async flush(): Promise<void> {
    const { counts } = this;
    if (counts.size === 0) return;
    this.counts = new Map();
    const now = Date.now();
    // In key order, so that nodes do not deadlock.
    const sorted = [...counts].sort(([a], [b]) => (a < b ? -1 : 1));
    const changes = sorted.map(([, { tenant, rule, verdict, action, skill, total }]) => ({
      query: sql`INSERT INTO monitored VALUES (${tenant}, ${rule}, ${verdict}, ${action}, ${skill}, ${total}, ${now}, ${now})
        ON CONFLICT (tenant, rule, verdict, action, skill)
        DO UPDATE SET total = monitored.total + excluded.total, last_at = excluded.last_at`,
    }));
    await this.storage.commits.commit(changes).catch((error) => {
      for (const finding of counts.values()) this.add(finding, finding.total);
      throw error;
    });
  }
}

/** Returns the counts, highest first. */
export async function readMonitorReport(database: Database, tenant?: string) {
  const rows = await database.read<MonitorFinding & { total: number; first_at: number; last_at: number }>(sql`
    SELECT * FROM monitored WHERE total > 0 ${inTenant(tenant)} ORDER BY total DESC, tenant, rule, action, skill`);
  return rows.map(({ total, first_at, last_at, ...finding }) => ({
    ...finding,
    count: total,
    first: new Date(first_at).toISOString(),
    last: new Date(last_at).toISOString(),
  }));
}
