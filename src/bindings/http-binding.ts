/** The one path that an A2A request takes over HTTP. REST and each version of JSON-RPC are descriptions that it follows. */
import type { EventStream } from "../engine/service.js";
import type { Operation } from "../protocol/operations.js";
import { type HttpContext, HttpExchange, type ResponseFormat } from "./exchange.js";
import type { EventStreams } from "./sse.js";

/** Negotiates the version, and extracts the operation and its unvalidated parameters from a request. */
export type RequestDecoder = (exchange: HttpExchange, body: unknown) => { operation: Operation; params: unknown };

export interface HttpBinding extends ResponseFormat {
  /** Runs before authentication. Throws if the binding serves nothing at the request's method and URL. */
  route(exchange: HttpExchange): RequestDecoder;
  /** Replaces the plain call of the operation, for a version whose requests need translating. */
  invoke?(exchange: HttpExchange, operation: Operation, params: unknown): Promise<unknown>;
}

/** Never rejects. */
export async function serveOperation(binding: HttpBinding, context: HttpContext, streams: EventStreams): Promise<void> {
  const exchange = new HttpExchange(context, binding);
  try {
    const decode = binding.route(exchange);
    const { operation, params } = decode(exchange, await exchange.receive());
    const result = await (binding.invoke?.(exchange, operation, params) ?? exchange.memory.invoke(operation, params));
    if (!operation.streaming) binding.sendResult(exchange, result);
    else if (exchange.isNotification) binding.sendResult(exchange, (result as EventStream).close());
    else void streams.send(exchange, result as EventStream);
  } catch (error) {
    exchange.fail(error);
  }
}
