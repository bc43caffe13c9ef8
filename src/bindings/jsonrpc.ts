import type { OutgoingHttpHeaders } from "node:http";
import { type JsonRpcId, jsonRpcErrorBody, jsonRpcHttpStatus } from "../protocol/error-body.js";
import { A2AError, ERRORS } from "../protocol/errors.js";
import { toJsonText } from "../protocol/large-text.js";
import { OPERATIONS, type Operation } from "../protocol/operations.js";
import { isObject } from "../protocol/values.js";
import { PROTOCOL_VERSION, type ProtocolVersion } from "../protocol/versions.js";
import { errorHeaders, type HttpExchange } from "./exchange.js";
import type { HttpBinding, RequestDecoder } from "./http-binding.js";
import { errorEvent, STREAM_HEADERS } from "./sse.js";

/** What differs between the JSON-RPC bindings of two protocol versions. */
interface JsonRpcDialect extends Pick<HttpBinding, "invoke"> {
  version: ProtocolVersion;
  methods: ReadonlyMap<string, Operation>;
  writeResult(exchange: HttpExchange, result: unknown): unknown;
  /** Whether the client parses every 200 from a streaming method as events, and would miss a plain JSON error. */
  needsErrorEvent(exchange: HttpExchange): boolean;
}

export function createJsonRpcBinding(dialect: JsonRpcDialect): HttpBinding {
  const envelope = (exchange: HttpExchange, result: unknown) => ({
    jsonrpc: "2.0",
    id: exchange.rpcId,
    result: dialect.writeResult(exchange, result) ?? null,
  });

  const decode: RequestDecoder = (exchange, body) => {
    const { method, params } = readEnvelope(exchange, body);
    const operation = dialect.methods.get(method);
    exchange.call.operation = operation;
    // Check the version first: it is the usual reason for an unknown method name.
    exchange.call.negotiate();
    if (!operation) throw unknownMethod(dialect);
    return { operation, params: params ?? {} };
  };

  return {
    binding: "JSONRPC",
    version: dialect.version,
    invoke: dialect.invoke,
    resultText: (exchange, result) => JSON.stringify(envelope(exchange, result)),
    errorText,
    route({ request }) {
      if (request.method !== "POST") throw badEnvelope("Send JSON-RPC requests with POST");
      return decode;
    },
    sendResult(exchange, result) {
      if (exchange.isNotification) sendWhole(exchange, 204, {});
      else exchange.send(200, toJsonText(envelope(exchange, result)), { "content-type": "application/json" });
    },
    sendError(exchange, error) {
      const status = jsonRpcHttpStatus(error);
      const text = errorText(exchange, error);
      if (exchange.isNotification) sendWhole(exchange, ERRORS[error.code].http, errorHeaders(error));
      else if (exchange.call.operation?.streaming && status === 200 && dialect.needsErrorEvent(exchange))
        sendWhole(exchange, 200, { ...STREAM_HEADERS }, errorEvent(text));
      else exchange.send(status, text, { ...errorHeaders(error), "content-type": "application/json" });
    },
  };
}

export const jsonRpcBinding = createJsonRpcBinding({
  version: PROTOCOL_VERSION,
  methods: new Map(Object.entries(OPERATIONS)),
  writeResult: (_exchange, result) => result,
  // The Go SDK needs the event. The JavaScript SDK and the conformance kit need the plain error, and send the same
  // Accept header, so only the User-Agent tells them apart.
  needsErrorEvent: ({ request }) => request.headers["user-agent"]?.includes("Go-http-client/") === true,
});

/** Validates a JSON-RPC request object, and stores its id on the exchange for the response. */
function readEnvelope(exchange: HttpExchange, envelope: unknown): { method: string; params: unknown } {
  if (envelope === undefined) throw new A2AError("PARSE_ERROR", "The body is empty");
  if (!isObject(envelope)) throw badEnvelope("The body must be one JSON-RPC request object, not a batch or a value");
  const { jsonrpc, id = null, method, params } = envelope;
  const { idLength } = exchange.call.endpoint.limits;
  if (!isValidId(id, idLength))
    throw badEnvelope(`id must be a number below 2^53, or a string of at most ${idLength} characters`);
  exchange.rpcId = id;
  if (jsonrpc !== "2.0") throw badEnvelope('jsonrpc must be "2.0"');
  if (typeof method !== "string") throw badEnvelope("method must be a string");
  exchange.isNotification = envelope.id === undefined;
  return { method, params };
}

/** Every event of a stream repeats the id, so its length is limited. A larger number would be echoed back rounded. */
function isValidId(id: unknown, maxLength: number): id is JsonRpcId {
  if (typeof id === "number") return Math.abs(id) <= Number.MAX_SAFE_INTEGER;
  return id === null || (typeof id === "string" && id.length <= maxLength);
}

function errorText({ rpcId }: HttpExchange, error: A2AError): string {
  return JSON.stringify(jsonRpcErrorBody(error, rpcId));
}

function sendWhole(exchange: HttpExchange, status: number, headers: OutgoingHttpHeaders, body?: string): void {
  exchange.writeHead(status, headers);
  exchange.response.end(body);
}

const badEnvelope = (message: string) => new A2AError("INVALID_REQUEST", message);

function unknownMethod({ version, methods }: JsonRpcDialect): A2AError {
  const problem = `method must be one of ${[...methods.keys()].join(", ")}`;
  const advice = `For the methods of A2A ${PROTOCOL_VERSION}, send the header A2A-Version: ${PROTOCOL_VERSION}`;
  const message = version === PROTOCOL_VERSION ? problem : `In A2A ${version}, ${problem}. ${advice}`;
  return new A2AError("METHOD_NOT_FOUND", message);
}
