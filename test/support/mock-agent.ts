import { json } from "node:stream/consumers";
import { connect, LEGATE_EXTENSION } from "legate/client";
import { onTestFinished } from "vitest";
import { loopback } from "./loopback.js";

export const SAFE = { capabilities: { streaming: true, extensions: [{ uri: LEGATE_EXTENSION }] } };

export const at = (url, protocolBinding = "HTTP+JSON", rest = {}) => ({
  url,
  protocolBinding,
  protocolVersion: "1.0",
  ...rest,
});

export const cardFor = (url, changes = {}) => ({
  name: "Mock",
  description: "A scripted agent",
  version: "1.0.0",
  supportedInterfaces: [at(url)],
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "echo", name: "Echo", description: "Echoes", tags: ["echo"] }],
  ...changes,
});

export const task = (state, rest = {}) => ({
  id: "t1",
  contextId: "c1",
  status: { state: `TASK_STATE_${state}` },
  ...rest,
});
export const status = (state, taskId = "t1") => ({
  statusUpdate: { taskId, contextId: "c1", status: task(state).status },
});
export const artifact = (...parts) => ({ artifactId: "a1", parts });
export const chunk = (text, taskId = "t1") => ({
  artifactUpdate: { taskId, contextId: "c1", append: true, artifact: artifact({ text }) },
});

export async function open(...args: Parameters<typeof connect>) {
  const client = await connect(...args);
  onTestFinished(() => client.close());
  return client;
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** A REST agent that answers its nth request with the nth step, and later ones with the last. */
export async function mockAgent(steps = [], changes = {}) {
  const mock = { url: "", card: {}, cardHeaders: {}, requests: [], cardRequests: [] };
  const { url } = await loopback(async (request, response) => {
    if (request.url.endsWith("agent-card.json")) {
      mock.cardRequests.push(request);
      const unchanged = mock.cardHeaders.etag && request.headers["if-none-match"] === mock.cardHeaders.etag;
      return void response.writeHead(unchanged ? 304 : 200, mock.cardHeaders).end(JSON.stringify(mock.card));
    }
    const body = request.method === "POST" ? await json(request) : undefined;
    mock.requests.push({ path: request.url, headers: request.headers, body });
    steps[Math.min(mock.requests.length, steps.length) - 1](response, body);
  });
  return Object.assign(mock, { url, card: cardFor(url, changes) });
}

export const answer =
  (body, code = 200, headers = {}) =>
  (response) =>
    response.writeHead(code, headers).end(typeof body === "string" ? body : JSON.stringify(body));

export const drop = (response) => response.destroy();
export const silence = () => {};

/** Each event is a response, or `[id, response]`. */
export const events =
  (...list) =>
  (response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of list) {
      const [id, data] = Array.isArray(event) ? event : [undefined, event];
      response.write(`${id ? `id: ${id}\n` : ""}data: ${JSON.stringify(data)}\n\n`);
    }
    response.end();
  };

/** Writes `text` over and over, as fast as it is read, until the client leaves or 64 MiB are out. */
export const endless =
  (text, type = "text/event-stream", opening = "") =>
  (response) => {
    let left = 2 ** 26;
    const fill = () => {
      do left -= text.length;
      while (left > 0 && response.write(text));
    };
    response.writeHead(200, { "content-type": type }).on("drain", fill).write(opening);
    fill();
  };
