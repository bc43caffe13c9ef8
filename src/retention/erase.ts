/** Erases the data of a task, a user or a tenant, while nodes keep running. */
import { setTimeout as sleep } from "node:timers/promises";
import sql from "sql-template-tag";
import { openBlobs } from "../deployment/blobs.js";
import type { Deployment } from "../deployment/deployment.js";
import { dropLinesOfDeletedTasks } from "../store/chunks/rows.js";
import type { DataSubject } from "../store/data-subject.js";
import { type Erasure, listErasures, matchErasures, newErasure, putErasure } from "../store/erasures.js";
import { sweepFiles } from "../store/files.js";
import { idAt } from "../store/ids.js";
import { commitRevision } from "../store/revision.js";
import { eraseApiKeyNames, eraseAuditTargets, hashBlockedNames, renewPseudonyms } from "./erase-names.js";
import { eraseVotes } from "./erase-votes.js";
import { type PurgeCounts, purge } from "./purge.js";
import { Selection } from "./selection.js";

/** One or more erasures to carry out, with the rows that they select. */
export interface ErasurePlan {
  erasures: Erasure[];
  selection: Selection;
}

export interface ErasureResult {
  removed: PurgeCounts;
  /** The subject's API keys that are still active. They keep the name until revoked and erased again. */
  keys: string[];
  erasures: Erasure[];
}

/** How far back the second pass looks. A reply's id dates from its handler's start, long before it may be stored. */
const RECENT_MS = 86_400_000;

export function planErasure({ database, secret }: Deployment, subject: DataSubject): ErasurePlan {
  return { erasures: [newErasure(secret, subject)], selection: Selection.of(database, subject) };
}

/** Plans those of the `earlier` erasures that this store has not finished, for example after a restore. */
export async function planReapply({ database, secret }: Deployment, earlier: Erasure[]): Promise<ErasurePlan> {
  const finishedIds = new Set((await listErasures(database)).filter(({ finished }) => finished).map(({ id }) => id));
  const erasures = [...new Map(earlier.map((erasure) => [erasure.id, erasure])).values()].filter(
    ({ id }) => !finishedIds.has(id),
  );
  return { erasures, selection: new Selection(database, matchErasures(secret, erasures)) };
}

/** Carries out a plan. If it is interrupted, it is safe to run again. */
export async function erase(
  deployment: Deployment,
  { erasures, selection }: ErasurePlan,
  { vacuum = true } = {},
): Promise<ErasureResult> {
  const { config, database, commits } = deployment;
  const from = { database, commits, retention: config.retention };
  const started = Date.now();
  // A reapplied erasure keeps its original time.
  const asOf = (at: number) => erasures.map((erasure) => (selection.only ? { ...erasure, at } : erasure));
  await commits.commit(asOf(started).map((erasure) => putErasure(erasure, false)));
  const removed = await purge(selection, { from });

  // Within one poll, every node clears its pseudonym cache and stops the tasks. A second pass deletes late writes.
  const audit = erasures.map(({ id, kind }) => ({ action: "erase", detail: { erasure: id, kind } }));
  await commitRevision(deployment, [], audit);
  const nodes = await database.read(sql`SELECT id FROM nodes WHERE expires_at > ${database.now}`);
  if (nodes.length > 0) await sleep(1.25 * Math.min(config.cluster.poll, 5000));
  const ended = Date.now();
  await purge(selection, { from, after: idAt(started - RECENT_MS), tally: removed });
  for await (const changes of dropLinesOfDeletedTasks(database)) await commits.commit(changes);

  await eraseVotes(deployment, selection);
  await renewPseudonyms(deployment, selection);
  await hashBlockedNames(deployment, selection);
  await eraseAuditTargets(deployment, selection);
  const keys = await eraseApiKeyNames(deployment, selection);
  await removeTraces(deployment, vacuum);
  const finished = asOf(ended);
  const changes = finished.map((erasure) => putErasure(erasure, true));
  await commitRevision(deployment, changes, []);
  return { removed, keys, erasures: finished };
}

async function removeTraces(deployment: Deployment, vacuum: boolean): Promise<void> {
  const { config } = deployment;
  const blobs = openBlobs(config, deployment);
  await sweepFiles(deployment, blobs).finally(() => blobs.close());
  if (config.store.kind !== "sqlite") return;
  const { scrub } = await import("../store/sqlite/scrub.js");
  await scrub(config.store.path, { vacuum });
}
