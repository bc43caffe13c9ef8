import type { ServerResponse } from "node:http";
import { restErrorBody } from "../protocol/error-body.js";
import { type A2AError, ERRORS } from "../protocol/errors.js";

/** Sends a REST-form error for a request that is rejected before it reaches an agent's bindings. */
export function refuse(response: ServerResponse, error: A2AError): void {
  response.writeHead(ERRORS[error.code].http, { "content-type": "application/json" });
  response.end(JSON.stringify(restErrorBody(error)));
}
