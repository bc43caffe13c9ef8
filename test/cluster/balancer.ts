import { setTimeout as sleep } from "node:timers/promises";
import { bearer, ClientError, connect } from "legate/client";
import { onTestFinished } from "vitest";
import { AGENTS } from "./cluster.js";

const BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"] as const;
const ATTEMPT_MS = 3000;
const LONGEST_ATTEMPT_MS = 24_000;

/**
 * A load balancer with no memory: each attempt goes to any node on any binding, and a request is repeated until it is
 * answered. Only an outage is a reason to repeat it, so any other error is thrown.
 */
export function balancer({ nodes, isUp }, random) {
  const clients = new Map();
  onTestFinished(() => Promise.all([...clients.keys()].map(drop)).then());

  async function drop(key) {
    const client = clients.get(key);
    clients.delete(key);
    await client?.then((connected) => connected.close()).catch(() => {});
  }

  function clientOf(node, agent) {
    const { ended } = node;
    const url = urlOf(node, agent);
    // Only the hosted agent is served on gRPC.
    const binding = random.among(agent === AGENTS.hosted ? BINDINGS : BINDINGS.slice(0, -1));
    const key = `${binding} ${url}`;
    if (!clients.has(key)) {
      const client = connect(url, { bindings: [binding], retries: 0, timeout: LONGEST_ATTEMPT_MS });
      clients.set(key, client);
      Promise.race([ended, client.then(() => ended)])
        .catch(() => {})
        .then(() => clients.get(key) === client && drop(key));
    }
    return clients.get(key);
  }

  async function anywhere({ deadline, signal, avoid }, attempt) {
    let last = "its time was up before this request";
    let timeout = ATTEMPT_MS;
    for (let pause = 20; Date.now() < deadline; pause = Math.min(pause * 2, 500)) {
      signal?.throwIfAborted();
      const others = nodes.filter((node) => node !== avoid && isUp(node));
      const node = random.among(others.length > 0 ? others : nodes);
      try {
        if (isUp(node)) return await attempt(node, timeout);
        last = "the node is down";
      } catch (error) {
        if (!isOutage(error)) throw error;
        // On a busy machine, attempts that are all given up too soon would leave no time for the work.
        if (error.code === "TIMED_OUT") timeout = Math.min(timeout * 2, LONGEST_ATTEMPT_MS);
        last = error.message;
      }
      await sleep(pause);
    }
    throw new Error(`it never came to an end (${last})`);
  }

  /** One caller's requests to an `agent`, which fail once `deadline` has passed or `signal` is aborted. */
  return (token, { agent, ...until }) => {
    const credentials = bearer(token);
    const headers = { authorization: `Bearer ${token}` };
    const withClient = (use, avoid?) =>
      anywhere({ ...until, avoid }, async (node, timeout) =>
        use(await clientOf(node, agent), { credentials, timeout, signal: until.signal }, node),
      );
    return {
      withClient,
      /** Goes to another node than `avoid`, if one is up. */
      call: (name, request, avoid?) => withClient((client, options) => client.call(name, request, options), avoid),
      /** A request outside A2A, to a path that may be relative to the agent's. Gives its `status` and `body`. */
      http: (method, path) =>
        anywhere(until, async (node, timeout) => {
          const url = new URL(path, `${urlOf(node, agent)}/`);
          const signal = AbortSignal.timeout(timeout);
          const response = await fetch(url, { method, headers, signal }).catch(broken);
          if (response.status === 503) broken(new Error(await response.text().catch(broken)));
          return { status: response.status, body: Buffer.from(await response.arrayBuffer().catch(broken)) };
        }),
    };
  };
}

const urlOf = (node, agent) => new URL(`/agents/${agent}`, node.url).href;

const isOutage = (error) => error.transient || error.code === "TIMED_OUT" || error.code === "CLOSED";

function broken(cause): never {
  throw new ClientError(cause.name === "TimeoutError" ? "TIMED_OUT" : "UNREACHABLE", cause.message, {
    delivery: "unknown",
  });
}
