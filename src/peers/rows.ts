/** The SQL for the peer registry and for the counts of recent calls. */
import sql, { empty } from "sql-template-tag";
import type { Change, Database } from "../store/database.js";

export interface PeerRow {
  name: string;
  version: number;
  sealed: string;
}

export function readPeers(database: Database, name?: string): Promise<PeerRow[]> {
  const where = name === undefined ? empty : sql`WHERE name = ${name}`;
  return database.read<PeerRow>(sql`SELECT name, version, sealed FROM peers ${where} ORDER BY name`);
}

/** The commit fails unless the stored row has the previous version. */
export function putPeer({ name, version, sealed }: PeerRow): Change {
  const query =
    version === 1
      ? sql`INSERT INTO peers VALUES (${name}, 1, ${sealed}) ON CONFLICT DO NOTHING`
      : sql`UPDATE peers SET version = ${version}, sealed = ${sealed} WHERE name = ${name} AND version = ${version - 1}`;
  return { query, required: true };
}

export interface PeerCounts {
  calls: number;
  failures: number;
  violations: number;
}

const PERIOD_MS = 5 * 60_000;
/** Counts cover this many periods before the current one: an hour. */
const PERIODS = 12;

export const periodOf = (time: number): number => Math.floor(time / PERIOD_MS);

export function addCounts(peer: string, period: number, writer: string, counts: PeerCounts): Change {
  return {
    query: sql`INSERT INTO peer_counts
      VALUES (${peer}, ${period}, ${writer}, ${counts.calls}, ${counts.failures}, ${counts.violations})
      ON CONFLICT (peer, period, writer) DO UPDATE SET
        calls = peer_counts.calls + excluded.calls,
        failures = peer_counts.failures + excluded.failures,
        violations = peer_counts.violations + excluded.violations`,
  };
}

export function pruneCounts(period: number): Change {
  return { query: sql`DELETE FROM peer_counts WHERE period < ${period - PERIODS}` };
}

export function resetCounts(peer: string): Change {
  return { query: sql`DELETE FROM peer_counts WHERE peer = ${peer}` };
}

export async function readCounts(database: Database, peer: string, period: number): Promise<PeerCounts> {
  const rows = await database.read<PeerCounts>(
    sql`SELECT calls, failures, violations FROM peer_counts WHERE peer = ${peer} AND period >= ${period - PERIODS}`,
  );
  const total = (name: keyof PeerCounts) => rows.reduce((sum, row) => sum + row[name], 0);
  return { calls: total("calls"), failures: total("failures"), violations: total("violations") };
}
