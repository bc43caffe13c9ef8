/** Implements `legate tasks check`: replays open tasks on new code, read-only, while servers still run the old code. */
import { fail } from "node:assert";
import { existsSync } from "node:fs";
import { pino } from "pino";
import sql from "sql-template-tag";
import type { Agent } from "../agent/agent.js";
import { type Config, formatAddress } from "../config/index.js";
import { openBlobs } from "../deployment/blobs.js";
import { findSecretSource, openEgress } from "../deployment/deployment.js";
import { systemClock as clock } from "../engine/clock.js";
import { dryRun, type Prediction } from "../engine/dry-run.js";
import { createFileLinks } from "../engine/files/links.js";
import { CallLimits } from "../engine/isolation/call-limits.js";
import { Ledger } from "../engine/ledger.js";
import { Locks } from "../engine/locks.js";
import type { RunContext } from "../engine/options.js";
import { Watchers } from "../engine/watch/watchers.js";
import { readRootKeys } from "../keys/root-keys.js";
import { Toolbox } from "../mcp/toolbox.js";
import { PeerRegistry } from "../peers/registry.js";
import { HopTokens } from "../peers/tokens.js";
import { type Database, StoreError } from "../store/database.js";
import { GroupCommit } from "../store/group-commit.js";
import { openReadOnly } from "../store/read-only.js";
import { createStore } from "../store/store.js";
import { Closers } from "./closers.js";

export type TaskCheck = { task: string; tenant: string; skill: string } & Prediction;

/** A stalled replay mostly waits, so many run at once. The limit bounds the journals held in memory. */
const CONCURRENCY = 200;
const PAGE = 10_000;
const MAX_TRIES = 3;

/** Calls `report` for each open task. Throws, as a server would, if the agent lists a tool that is not configured. */
export async function checkTasks(agent: Agent, config: Config, report: (checked: TaskCheck) => unknown): Promise<void> {
  const closers = new Closers();
  try {
    const engine = await openDryRunContext(agent, config, closers);
    const ids = openTaskIds(engine.store.database, agent.name);
    const work = async () => {
      for await (const id of ids) {
        const checked = await checkTask(engine, id);
        if (checked) await report(checked);
      }
    };
    await Promise.all(Array.from({ length: CONCURRENCY }, work));
  } finally {
    await closers.close();
  }
}

/** Retries if a server changed the task during the replay, since its record and its journal then do not match. */
async function checkTask(engine: RunContext, id: string): Promise<TaskCheck | undefined> {
  let task = await engine.store.log.record(id);
  for (let tries = 1; task && !task.outcome; tries++) {
    const about = { task: id, tenant: task.principal.caller.tenant, skill: task.skill };
    const prediction = await dryRun(engine, task);
    const latest = prediction.verdict === "continues" ? task : await engine.store.log.record(id);
    if (latest?.version === task.version) return { ...about, ...prediction };
    if (tries === MAX_TRIES) return { ...about, verdict: "unknown", problem: "It kept changing during the check" };
    task = latest;
  }
  return undefined;
}

async function* openTaskIds(database: Database, agent: string): AsyncGenerator<string> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const rows: { id: string }[] = await database.read(
      sql`SELECT id FROM tasks WHERE outcome IS NULL AND agent = ${agent} AND id > ${after} ORDER BY id LIMIT ${PAGE}`,
    );
    for (const { id } of rows) yield id;
    after = rows[PAGE - 1]?.id;
  }
}

/** Allows everything, so that a check neither contacts a decision service nor runs the author's `authorize`. */
const OPEN_GATE: RunContext["gate"] = {
  stopReason: () => undefined,
  allowsWithoutRecord: () => true,
  isActive: async () => true,
  readmit: async (_task, skill, message, input) => ({ skill, message, input, verdict: {} }),
  evaluate: () => ({}),
  overBudget: () => undefined,
  chargeBudgets: async () => ({ changes: [], exceeded: () => undefined }),
  hiddenSkills: () => [],
};

const NO_WEBHOOKS = { outbox: () => [], committed() {} };

/** Builds the context for dry runs, on a store that discards every commit. */
async function openDryRunContext(agent: Agent, config: Config, closers: Closers): Promise<RunContext> {
  const database = await openReadOnly(config.store);
  closers.add(database.close);
  const source = findSecretSource(config);
  if ("file" in source && !existsSync(source.file))
    throw new StoreError("WRONG_SECRET", `There is no ${source.file}. Set LEGATE_SECRET to the server's secret`);
  const { secret } = await readRootKeys(database, source);

  const log = pino({ level: "silent" });
  const egress = openEgress(config);
  closers.add(() => egress.close());
  const blobs = openBlobs(config, { secret, egress });
  closers.add(() => blobs.close());
  const toolbox = new Toolbox(agent, config.mcp.servers, { egress, log });
  toolbox.check();

  const commits = new GroupCommit(database, { block: () => ({ changes: [], committed() {} }) });
  const store = createStore({ database, commits }, agent.name);
  const watchers = new Watchers({ store, log, node: () => "" });
  const publicUrl = () => derivePublicUrl(agent, config);
  const links = createFileLinks({ secret, publicUrl, clock, lifetime: config.files.linkLifetime });
  // A dry run skips every call before it reaches a peer, so the registry is given none.
  const noPeers = { peers: {}, registry: { sources: {} } };
  const registry = new PeerRegistry({ config: noPeers, database, commits, secret, egress, log });
  const tokens = new HopTokens({ commits, issuers: [], minter: () => fail("A dry run mints no token") });
  return {
    agent,
    store,
    secret,
    log,
    clock,
    callLimits: new CallLimits(),
    locks: new Locks(),
    publicUrl,
    watchers,
    settings: config,
    hash: secret.hasher("engine"),
    providers: Object.keys(config.oauth),
    gate: OPEN_GATE,
    ledger: new Ledger({ store, clock, secret, push: NO_WEBHOOKS, committed: (commit) => watchers.committed(commit) }),
    lease: { holds: () => true, confirm: async () => true },
    scheduler: { wakeAt() {} },
    files: { ...links, blobs, outbound: egress, limits: config.files, sweep() {} },
    tools: toolbox.tools,
    peers: {
      registry,
      tokens,
      maxDepth: config.delegation.maxDepth,
      exchanging: new Set(),
      storeCallerCredential: () => undefined,
    },
  };
}

/** Must match the server's public URL, because an effect's arguments may include a callback URL. */
function derivePublicUrl({ name }: Agent, { publicUrl, tls, listen, gateway }: Config): string {
  const origin = publicUrl ?? `${tls ? "https" : "http"}://${formatAddress(listen)}`;
  return Object.keys(gateway).length > 0 ? `${origin}/agents/${encodeURIComponent(name)}` : origin;
}
