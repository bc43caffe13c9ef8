import type { ServerResponse } from "node:http";
import { restErrorBody } from "../protocol/error-body.js";
import { type A2AError, ERRORS } from "../protocol/errors.js";

/** Answers a request that reaches no agent, and so no binding, with an error in the REST shape. */
export function refuse(response: ServerResponse, error: A2AError): void {
  response.writeHead(ERRORS[error.code].http, { "content-type": "application/json" });
  response.end(JSON.stringify(restErrorBody(error)));
}
