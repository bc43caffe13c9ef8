/**
 * Rotates LEGATE_SECRET and the root key while nodes keep running. After a crash at any step, the store still opens
 * and running the rotation again completes it.
 *
 * 1. Announce the new secret's fingerprint, and wait until every live node reports that it has that secret.
 * 2. In one commit, add a root key and encrypt all root keys with the new secret.
 * 3. Wait until every live node reports that it uses the new root key.
 * 4. Re-encrypt the stored values, then retire the older keys.
 */
import { setTimeout as sleep } from "node:timers/promises";
import sql from "sql-template-tag";
import type { AuditRecord } from "../store/audit-record.js";
import type { Change } from "../store/database.js";
import { putSetting, readSetting } from "../store/settings.js";
import type { Storage } from "../store/store.js";
import { KeyError } from "./errors.js";
import { resealAll } from "./reseal.js";
import type { RootKeys } from "./root-keys.js";
import { nextRootKey } from "./secret.js";
import { promoteNext, readNewSecret } from "./secret-source.js";

type RotationStore = Storage & { rootKeys: RootKeys };

export interface RotationResult {
  /** The new secret's fingerprint. */
  fingerprint: string;
  /** False if an earlier run had done everything. */
  changed: boolean;
}

export interface RotationOptions {
  /** How long to wait for an unresponsive node, in milliseconds. It must be longer than a node's lease. */
  timeout: number;
  /** Recomputes stored MACs with the new key. */
  proveAgain(): Promise<void>;
}

/** Whether a node lacks, has or already uses the new secret. Stored in `nodes.rotation`, before the fingerprint. */
type Readiness = "lacks" | "has" | "uses";

const ANNOUNCED = "secret rotation";
const POLL_MS = 50;
/** Only the rotating process retires keys, so its own commits need no fencing. */
const UNFENCED = { awaitedFor: Number.POSITIVE_INFINITY, rereadSource: true };

export async function rotateSecret(
  store: RotationStore,
  { timeout, proveAgain }: RotationOptions,
): Promise<RotationResult> {
  const { commits, rootKeys } = store;
  const { secret, source } = rootKeys;
  // Read the keys before the new secret, so that only one of two concurrent rotations can commit.
  await rootKeys.refresh(UNFENCED);
  const isUnfinished = rootKeys.roots.slice(0, -1).some(({ retiredAt }) => retiredAt === undefined);
  const next = isUnfinished && rootKeys.nextFingerprint === undefined ? undefined : readNewSecret(source);
  const { fingerprint } = next ?? secret;
  const isNew = fingerprint !== secret.fingerprint;
  if (!isNew && !isUnfinished) return { fingerprint, changed: false };

  const added = next && isNew && { key: nextRootKey(secret.current, next), since: Date.now() };
  const relock = added && rootKeys.replace([...rootKeys.roots, added], next);
  await commits.commit([putSetting(ANNOUNCED, fingerprint)]);
  if (relock) {
    await waitForNodes(store, { fingerprint, ready: ["has", "uses"], timeout });
    await commitKeys(store, [relock], { action: "secret.rotate", detail: { fingerprint } });
  }
  promoteNext(source, fingerprint);
  await waitForNodes(store, { fingerprint, ready: ["uses"], timeout });

  const resealed = await resealAll({ ...store, secret });
  await proveAgain();
  const retired = rootKeys.roots.map((root) =>
    root.key === secret.current ? root : { retiredAt: Date.now(), ...root },
  );
  const done = { query: sql`DELETE FROM settings WHERE name = ${ANNOUNCED} AND value = ${fingerprint}` };
  await commitKeys(store, [rootKeys.replace(retired), done], { action: "secret.reseal", detail: { values: resealed } });
  return { fingerprint, changed: true };
}

/** Returns the function by which a node follows rotations and reports its readiness. Call it every quarter lease. */
export function createRotationFollower({ database, commits, rootKeys }: RotationStore, lease: number) {
  let reported: string | undefined;
  return async (node: string): Promise<void> => {
    const announced = await readSetting(database, ANNOUNCED);
    // A lease is renewed every quarter of its length, so a node that stalls now counts as live for over half of one.
    await rootKeys.refresh({ awaitedFor: lease / 2, rereadSource: announced !== undefined });
    if (!announced) return;
    const has = rootKeys.nextFingerprint === announced ? "has" : "lacks";
    const readiness: Readiness = rootKeys.secret.fingerprint === announced ? "uses" : has;
    const report = `${readiness} ${announced}`;
    if (reported === `${node} ${report}`) return;
    // This commit queues behind the node's earlier writes, so values under the old key are stored before the report.
    const query = sql`UPDATE nodes SET rotation = ${report} WHERE id = ${node}`;
    if (!(await commits.commit([{ query, required: true }]))) reported = `${node} ${report}`;
  };
}

async function commitKeys({ commits, rootKeys }: RotationStore, changes: Change[], record: AuditRecord): Promise<void> {
  if (await commits.commit(changes, [record]))
    throw new KeyError("INVALID_SECRET", "Another command is rotating the secret");
  await rootKeys.refresh(UNFENCED);
}

async function waitForNodes(
  { database }: RotationStore,
  { fingerprint, ready, timeout }: { fingerprint: string; ready: Readiness[]; timeout: number },
): Promise<void> {
  for (const deadline = performance.now() + timeout; ; await sleep(POLL_MS)) {
    const nodes = await database.read<{ id: string; rotation: string | null }>(
      sql`SELECT id, rotation FROM nodes WHERE expires_at > ${database.now}`,
    );
    const lacking = nodes.find(({ rotation }) => rotation === `lacks ${fingerprint}`);
    if (lacking)
      throw notReady(lacking.id, "does not have the new secret. Restart it with LEGATE_SECRET set to NEW,OLD");
    const late = nodes.find(({ rotation }) => !ready.some((readiness) => rotation === `${readiness} ${fingerprint}`));
    if (!late) return;
    if (performance.now() > deadline) throw notReady(late.id, "does not answer. Upgrade it or stop it");
  }
}

const notReady = (node: string, problem: string) =>
  new KeyError(
    "INVALID_SECRET",
    `The rotation is not finished: the node ${node} ${problem}, then run this command again`,
  );
