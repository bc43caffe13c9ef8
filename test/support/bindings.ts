import { connect } from "node:http2";
import { Client, credentials, Metadata } from "@grpc/grpc-js";
import pino from "pino";
import { onTestFinished } from "vitest";
import { createHttpListener } from "../../src/bindings/http.js";
import { decode } from "../../src/protocol/binary/decode.js";
import { encode } from "../../src/protocol/binary/encode.js";
import { decodeStatus, STATUS_TRAILER } from "../../src/protocol/binary/status.js";
import { readError } from "../../src/protocol/error-body.js";
import { A2AError } from "../../src/protocol/errors.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { readResponse } from "../../src/protocol/read.js";
import { listen } from "../../src/server/listen/index.js";
import { LIMITS } from "./arbitraries.js";

export const BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"];
export const HEADERS = { authorization: "Bearer good", "a2a-version": "1.0" };
export const JSON_HEADERS = { ...HEADERS, "content-type": "application/json" };
export const SESSION = { caller: { tenant: "acme", agent: "a", scopes: [], chain: [] }, issuer: "i", owner: "o" };
export const TASK = { id: "t:1/é", contextId: "c", status: { state: "TASK_STATE_WORKING" } };
export const SEND = { message: { messageId: "m", role: "ROLE_USER", parts: [{ text: "h\0i" }, { data: { a: [1] } }] } };
export const UPDATE = { statusUpdate: { taskId: TASK.id, contextId: "c", status: { state: "TASK_STATE_COMPLETED" } } };
const CONFIG = { id: "p", taskId: TASK.id, url: "https://hook.example/a" };
const CARD = {
  name: "Test",
  description: "A test agent",
  version: "1.0.0",
  supportedInterfaces: [{ url: "https://agent.example", protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "s", name: "S", description: "A skill", tags: ["s"] }],
};

/** A request for each operation, and what the test service answers. */
export const EXAMPLES = {
  SendMessage: [SEND, { task: TASK }],
  SendStreamingMessage: [SEND, [{ task: TASK }, UPDATE]],
  GetTask: [{ id: TASK.id, historyLength: 0 }, TASK],
  ListTasks: [
    { status: "TASK_STATE_WORKING", pageSize: 5, includeArtifacts: true },
    { tasks: [TASK], nextPageToken: "n", pageSize: 5, totalSize: 1 },
  ],
  CancelTask: [{ id: TASK.id }, TASK],
  SubscribeToTask: [{ id: TASK.id }, [{ task: TASK }, UPDATE]],
  CreateTaskPushNotificationConfig: [CONFIG, CONFIG],
  GetTaskPushNotificationConfig: [{ taskId: TASK.id, id: "p" }, CONFIG],
  ListTaskPushNotificationConfigs: [{ taskId: TASK.id }, { configs: [CONFIG] }],
  DeleteTaskPushNotificationConfig: [{ taskId: TASK.id, id: "p" }, undefined],
  GetExtendedAgentCard: [{}, CARD],
};

/** An EventStream that gives each step's result in turn. After the last it ends, or with `hold` waits to be closed. */
export function streamOf(steps, { hold = false } = {}) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return {
    position: 7,
    pulls: 0,
    closes: 0,
    async next() {
      const step = steps[this.pulls++];
      if (step instanceof Error) throw step;
      return step ?? (hold ? released : undefined);
    },
    close() {
      this.closes++;
      release();
    },
  };
}

/** Serves the examples on loopback until the test ends. */
export async function start({ service, endpoint, ...options } = {}) {
  const [calls, refusals, logs] = [[], [], []];
  const answers = Object.entries(EXAMPLES).map(([name, [, answer]]) => [
    name,
    async (request, call) => {
      calls.push({ name, request, call });
      return Array.isArray(answer) ? streamOf([answer.map((response, at) => ({ id: 7 + at, response }))]) : answer;
    },
  ]);
  const served = {
    service: { ...Object.fromEntries(answers), ...service },
    authenticate({ headers }) {
      if (headers.authorization === HEADERS.authorization) return SESSION;
      throw new A2AError("UNAUTHENTICATED", "Who are you?", { headers: { "www-authenticate": "Bearer" } });
    },
    card: () => CARD,
    extensions: [],
    limits: LIMITS,
    heartbeatMs: 0,
    log: pino({}, { write: (line) => logs.push(JSON.parse(line)) }),
    refused: (error, _incoming, session, operation) => refusals.push([error.code, session, operation?.name]),
    ...endpoint,
  };
  const server = await listen({
    endpoint: served,
    listener: createHttpListener(served, options.routes ?? []),
    http: { host: "127.0.0.1", port: 0 },
    grpc: { host: "127.0.0.1", port: 0 },
    graceMs: 100,
    ...options,
  });
  onTestFinished(() => server.close());
  return { ...server, calls, refusals, logs };
}

export function grpcClient(server, channel = credentials.createInsecure(), options = {}) {
  const client = new Client(server.grpcAddress, channel, { "grpc.enable_http_proxy": 0, ...options });
  onTestFinished(() => client.close());
  return client;
}

/** Starts a gRPC call. A unary answer looks like a stream of one on the wire. */
export function openGrpc(client, name, request, headers = HEADERS) {
  const { grpcPath, request: input, response: output } = OPERATIONS[name];
  const read = (bytes) => readResponse(name, decode(output, bytes)) ?? {};
  const metadata = Metadata.fromHttp2Headers(headers);
  return client.makeServerStreamRequest(grpcPath, (json) => encode(input, json), read, request, metadata);
}

/** Calls gRPC's standard health service with no credential. Resolves to the status, or to an error's code. */
export function checkHealth(server, service = "") {
  const request = Buffer.from(service ? [0x0a, service.length, ...Buffer.from(service)] : []);
  const read = (bytes) => ({ "0801": "SERVING", "0802": "NOT_SERVING" })[bytes.toString("hex")];
  return new Promise((resolve) => {
    const done = (error, status) => resolve(error?.code ?? status);
    grpcClient(server).makeUnaryRequest("/grpc.health.v1.Health/Check", (bytes) => bytes, read, request, done);
  });
}

/** Starts a gRPC call on bare HTTP/2, which reads nothing ahead and sends only what the test writes. */
export function openHttp2(server, name, headers = HEADERS) {
  const session = connect(`http://${server.grpcAddress}`).on("error", () => {});
  onTestFinished(() => session.destroy());
  const call = { ":method": "POST", ":path": OPERATIONS[name].grpcPath, "content-type": "application/grpc" };
  return session.request({ ...call, ...headers }).on("error", () => {});
}

/** The gRPC frame of a request for the task `t`. */
export const TASK_FRAME = Buffer.from([0, 0, 0, 0, 3, 0x12, 1, 0x74]);

export function openHttp(server, binding, name, request, { headers = HEADERS, signal } = {}) {
  const init = { method: "POST", headers: { "content-type": "application/json", ...headers }, signal };
  if (binding === "JSONRPC") {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: name, params: request });
    return fetch(`${server.url}/rpc`, { ...init, body });
  }
  const [{ method, path }] = OPERATIONS[name].routes;
  const url = server.url + path.replace(/\{(\w+)\}/g, (_, field) => encodeURIComponent(request[field]));
  if (method === "POST") return fetch(url, { ...init, body: JSON.stringify(request) });
  return fetch(`${url}?${new URLSearchParams(request)}`, { ...init, method });
}

/** Makes a call on any binding, and gives its results, its error and its response headers. */
export async function call(server, binding, name, request = EXAMPLES[name][0], headers = HEADERS) {
  if (binding === "GRPC") return collectGrpc(openGrpc(grpcClient(server), name, request, headers));
  const response = await openHttp(server, binding, name, request, { headers });
  const text = await response.text();
  const streamed = response.headers.get("content-type") === "text/event-stream";
  const bodies = (streamed ? text.match(/(?<=^data: ).*/gm) : [text]).map((body) => JSON.parse(body));
  const failure = bodies.find((body) => body.error);
  return {
    results: bodies.filter((body) => !body.error).map((body) => (binding === "JSONRPC" ? body.result : body)),
    error: failure && readError(failure),
    headers: Object.fromEntries(response.headers),
    status: response.status,
    text,
  };
}

export async function collectGrpc(stream) {
  const outcome = { results: [], headers: {} };
  stream.on("data", (result) => outcome.results.push(result)).on("error", () => {});
  stream.on("metadata", (metadata) => Object.assign(outcome.headers, metadata.getMap()));
  const { code, details, metadata } = await new Promise((resolve) => stream.on("status", resolve));
  await new Promise(setImmediate);
  Object.assign(outcome.headers, metadata.getMap());
  const error = code ? decodeStatus({ code, message: details, trailer: outcome.headers[STATUS_TRAILER] }) : undefined;
  return { ...outcome, error };
}
