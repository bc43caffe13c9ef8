import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { createIssuer } from "../support/issuer.js";
import { startPostgres } from "../support/postgres.js";
import { spawnServer } from "../support/process.js";
import { newSecret, newStore } from "../support/stores.js";
import { startReceiver } from "./receiver.js";
import { startUpstream } from "./upstream.js";
import { createWorld } from "./world.js";

export const LEASE_MS = 1000;
/** The one tenant whose tasks are swept during a run. */
export const BRIEF = { tenant: "brief", keptMs: 180_000, sweepMs: 10_000 };

/** Each node serves its own agent, and guards two more: one that streams, and one that must be polled. */
export const AGENTS = { hosted: "Chaos", streaming: "desk", polled: "clerk" };

const AGENT = new URL("agent.js", import.meta.url);
const PREVIOUS = fileURLToPath(new URL("previous.js", import.meta.url));
const GUARD = { obeysSkillId: true, skills: { lookup: { effect: "read" } } };
const PROBE = ["--expose-gc", "--import", new URL("probe.js", import.meta.url).href];

/**
 * One node on SQLite or three on a PostgreSQL of their own, with a peer, two agents to guard, a webhook receiver and
 * an outside world.
 */
export async function startCluster(store) {
  const world = createWorld();
  const issuer = await createIssuer();
  const token = (claims) => issuer.token({ ...claims, exp: Math.floor(Date.now() / 1000) + 30 * 86_400 });
  const [receiver, streaming, polled, peer, postgres] = await Promise.all([
    startReceiver(),
    startUpstream(world, { streaming: true }),
    startUpstream(world, { streaming: false }),
    spawnServer(AGENT, { issuer, env: { WORLD: world.folder } }),
    store === "postgres" ? startPostgres() : undefined,
  ]);
  if (postgres) onTestFinished(postgres.remove);

  const options = {
    ...(postgres ? { store: postgres.url, secret: newSecret() } : await newStore()),
    issuer,
    env: { WORLD: world.folder, PEER: "yes" },
    nodeArgs: PROBE,
    args: [],
    grpc: "127.0.0.1:0",
    cluster: { lease: LEASE_MS, poll: 250 },
    deadlines: { drain: 5000 },
    egress: { allow: [receiver.url] },
    push: { backoff: 100, maxBackoff: 1000 },
    peers: {
      peer: { url: peer.url, effect: "write", unsigned: true, auth: { bearer: await token({}) } },
      [AGENTS.streaming]: { url: streaming.url, effect: "write", unsigned: true },
      [AGENTS.polled]: { url: polled.url, effect: "write", unsigned: true },
    },
    gateway: { [AGENTS.streaming]: GUARD, [AGENTS.polled]: GUARD },
    retention: { every: `${BRIEF.sweepMs}ms`, tenants: { [BRIEF.tenant]: { tasks: `${BRIEF.keptMs / 60_000}m` } } },
  };
  const nodes = await Promise.all(Array.from({ length: postgres ? 3 : 1 }, () => spawnServer(AGENT, options)));
  /** The nodes that may be ended. On PostgreSQL the first never is, so that a leak shows. */
  const mortal = postgres ? nodes.slice(1) : nodes;
  const lives = [];
  const down = new Set();

  /** Ends a process, and keeps its exit status and its log for the checker. */
  async function end(node, sent) {
    const { exitCode, signalCode } = node.child;
    lives.push({ sent: (exitCode ?? signalCode) === null ? sent : undefined, ...(await node.kill(sent)) });
  }
  async function restart(node, signal, meanwhile = () => {}) {
    await end(node, signal);
    down.add(node);
    meanwhile();
    await node.start();
    down.delete(node);
  }
  return {
    nodes,
    mortal,
    postgres,
    receiver,
    world,
    token,
    lives,
    /** False between two processes, when the last one's port may be anyone's. */
    isUp: (node) => !down.has(node) && (node.child.exitCode ?? node.child.signalCode) === null,
    restart,
    /** Restarts the mortal nodes on a `version` of agent.js, with a `previous` one beside it if that is given. */
    deploy({ version, previous = undefined }, signal) {
      Object.assign(options.env, { AGENT_VERSION: version, PREVIOUS_VERSION: previous });
      options.args.splice(0, 2, ...(previous ? ["--previous", PREVIOUS] : []));
      return Promise.all(mortal.map((node) => restart(node, signal)));
    },
    /** A node that is never ended keeps its first code, so it is paused during `work`. */
    async onDeployedCode(work) {
      if (!postgres) return work();
      const [first] = nodes;
      down.add(first);
      first.child.kill("SIGSTOP");
      try {
        return await work();
      } finally {
        first.child.kill("SIGCONT");
        down.delete(first);
      }
    },
    stop: () => Promise.all([...nodes, peer].map((node) => end(node, "SIGTERM"))),
  };
}
