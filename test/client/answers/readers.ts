/** The three readers of another agent's answer. Each resolves to `{ text }`, or to `{ error }` with the words it got. */
import { skill } from "legate";
import { z } from "zod";
import { open } from "../../support/mock-agent.js";
import { host } from "../../support/server.js";
import { NO_AGENTS } from "../../support/upstream.js";
import { startAgent, VARIANTS } from "./agent.js";

const byVariant = (make) => Object.fromEntries(Object.keys(VARIANTS).map((name) => [name, make(name)]));

export const outcome = (reading) =>
  reading.then(
    ({ state, text, statusText }) =>
      state === "TASK_STATE_COMPLETED" ? { text } : { error: `${state} ${statusText}` },
    ({ code, message }) => ({ error: `${code} ${message}` }),
  );

/** One client for each variant of the agent, or of the gateway in front of it. */
function clients(connectTo) {
  const opened = {};
  return ({ habits: { card } }) => (opened[card] ??= connectTo(card));
}

export const peersAt = (agent, entry = {}) =>
  byVariant((name) => ({ url: `${agent.url}/${name}`, effect: "read", unsigned: true, ...entry }));

export async function startClient(options = {}) {
  const agent = await startAgent();
  const clientFor = clients((card) => open(`${agent.url}/${card}`, options));
  return { agent, clientFor, read: async (order) => outcome((await clientFor(order)).stream(order.text).result()) };
}

export async function startGateway({ peer = {}, ...keys } = {}) {
  const agent = await startAgent();
  const server = await host(NO_AGENTS, { peers: peersAt(agent, peer), gateway: byVariant(() => ({})), ...keys });
  const token = await server.issuer.token();
  const clientFor = clients((card) => open(`${server.url}/agents/${card}`, { token }));
  return {
    agent,
    server,
    clientFor,
    read: async (order) => outcome((await clientFor(order)).stream(order.text).result()),
  };
}

export async function startDelegation({ peer = {}, timeout = 8000, ...keys } = {}) {
  const agent = await startAgent();
  const ask = skill({
    description: "Asks a peer",
    effect: peer.effect ?? "read",
    resumable: true,
    peers: Object.keys(VARIANTS),
    input: z.object({ peer: z.string(), input: z.string() }),
    run: (input, task) =>
      task.delegate("ask", { ...input, output: z.string(), timeout }).then(
        ({ text }) => ({ text }),
        ({ code, detail }) => ({ error: `${code} ${detail?.text}` }),
      ),
  });
  const server = await host({ ask }, { peers: peersAt(agent, peer), ...keys });
  const caller = await server.as({ scopes: ["legate.cancel"] });
  const input = ({ habits, text }) => ({ data: { peer: habits.card, input: text } });
  async function read(order) {
    const task = await caller.send(input(order));
    return task.artifacts?.[0].parts[0].data ?? { error: `${task.status.state} ${task.metadata.legate.outcome}` };
  }
  return { agent, server, caller, input, read };
}

export const READERS = { "the client": startClient, "the gateway": startGateway, "task.delegate": startDelegation };
