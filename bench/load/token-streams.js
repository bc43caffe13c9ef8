// Streams at a model's pace. Parsing each event would cost as much as serving it, so only its text is looked at.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ANSWER_TOKENS, carriesTime, now, TOKEN_BYTES, textOf } from "../programs/tokens.js";
import { HttpConnection, httpRequest } from "./http.js";
import { rpc } from "./http-calls.js";
import { quantile } from "./loop.js";
import { wrong } from "./message.js";

const TEXT = '"text":"';
const RAMP_MS = 1000;

/** A JSON-RPC request that sends `data` to a skill. It has no text, so all text in the response is the agent's. */
export function requestTo(method, caller, { skillId, data, contextId }) {
  const message = { messageId: randomUUID(), contextId, role: "ROLE_USER", parts: [{ data }], metadata: { skillId } };
  return httpRequest("/rpc", caller, rpc(method, JSON.stringify({ message })));
}

/**
 * Streams one answer, and resolves with its task's id. Each token must come as a part of its own, in order.
 * `onToken` gets the delay of a token that carries its time, in milliseconds.
 */
export async function streamAnswer(connection, caller, { answer, contextId, onToken = () => {} }) {
  let received = 0;
  let unread = "";
  let first;
  let last;

  function check(token) {
    const timed = carriesTime(answer, received);
    const right = timed ? token.length === TOKEN_BYTES && Number(token) > 0 : token === textOf(answer.seed, received);
    if (!right) throw wrong(`token ${received} of ${last}`);
    received++;
    onToken(timed ? (now() - Number(token)) / 1000 : undefined);
  }

  function read(chunk) {
    unread += chunk;
    if (!unread.endsWith("\n\n")) return;
    [last, unread] = [unread, ""];
    first ??= last;
    for (let at = last.indexOf(TEXT); at >= 0; at = last.indexOf(TEXT, at)) {
      at += TEXT.length;
      const token = last.slice(at, last.indexOf('"', at));
      if (token) check(token);
    }
  }

  const request = requestTo("SendStreamingMessage", caller, { skillId: "tokens", data: answer, contextId });
  const body = await connection.send(request, read);
  if (received !== answer.count || !last.includes("TASK_STATE_COMPLETED"))
    throw wrong(`${received} tokens, then ${last ?? body}`);
  return /"task":\{.*?"id":"([^"]+)"/.exec(first)?.[1];
}

/**
 * Gives `work` connections on which the server has already answered. A busy Node server accepts only one connection in
 * each turn of its event loop, and an idle one overflows its backlog if they all come at once.
 */
async function withAccepted(server, count, work) {
  const greeting = (index) =>
    httpRequest("/rpc", server.callers[index % server.callers.length], rpc("GetTask", `{"id":"${randomUUID()}"}`));
  const connections = [];
  try {
    while (connections.length < count) {
      const batch = Array.from(
        { length: Math.min(100, count - connections.length) },
        () => new HttpConnection(server.port),
      );
      connections.push(...batch);
      await Promise.all(batch.map((connection, index) => connection.send(greeting(index))));
    }
    return await work(connections);
  } finally {
    for (const connection of connections) connection.close();
  }
}

/**
 * Keeps `streams` answers streaming, and replaces each that ends. The streams start evenly over a second. Their first
 * answers are cut to evenly spread lengths, so that answers end and start at a steady rate from then on.
 */
export const tokenLoad =
  ({ streams, timed = false }) =>
  (server, { seconds, warmup }) =>
    withAccepted(server, streams, (connections) => {
      const seen = { tokens: 0, delays: [] };
      const started = [];
      let seed = 0;

      async function keepStreaming(connection, index) {
        let onStart;
        started.push(new Promise((resolve) => (onStart = resolve)));
        function onToken(delay) {
          onStart?.();
          onStart = undefined;
          seen.tokens++;
          if (delay !== undefined) seen.delays.push(delay);
        }
        await sleep((RAMP_MS * index) / streams);
        const caller = server.callers[index % server.callers.length];
        for (let count = Math.ceil((ANSWER_TOKENS * (index + 1)) / streams); ; count = ANSWER_TOKENS)
          await streamAnswer(connection, caller, { answer: { seed: seed++, count, timed }, onToken });
      }

      async function measure() {
        await Promise.all([...started, sleep(warmup * 1000)]);
        Object.assign(seen, { tokens: 0, delays: [] });
        const [before, driver, start] = [server.usage(), process.cpuUsage(), performance.now()];
        await sleep(seconds * 1000);
        const [after, { user, system }, elapsed] = [
          server.usage(),
          process.cpuUsage(driver),
          performance.now() - start,
        ];
        return {
          rate: (seen.tokens / elapsed) * 1000,
          cpu: (after.cpu - before.cpu) / seen.tokens,
          written: (after.written - before.written) / seen.tokens,
          ...(timed && { p99: quantile(seen.delays, 0.99) }),
          driverCores: (user + system) / 1000 / elapsed,
        };
      }

      // A stream stops only by failing, which ends the run.
      return Promise.race([...connections.map(keepStreaming), measure()]);
    });
