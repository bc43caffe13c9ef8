/** `grpc.health.v1.Health/Check`, which probes and load balancers call without credentials. It matches `/readyz`. */
import type { ServerHttp2Stream } from "node:http2";
import { FIRST, PREFIX, WireReader } from "../protocol/binary/wire.js";
import { GRPC_STATUS } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import { readBody } from "./body.js";
import type { Endpoint } from "./endpoint.js";

export const HEALTH_CHECK = "/grpc.health.v1.Health/Check";

/** The empty name asks about the server as a whole. */
const SERVICES = ["", OPERATIONS.SendMessage.grpcPath.split("/")[1]];
const SERVING = 1;
const NOT_SERVING = 2;
const REQUEST_MS = 5000;
const RULES = {
  limit: 1024,
  compressed: false,
  declaredLength: () => undefined,
  reserveMemory: () => undefined,
  memoryBudget: undefined,
};
const HEADERS = { "content-type": "application/grpc+proto" };

/** Never rejects. */
export async function serveHealthCheck(endpoint: Endpoint, stream: ServerHttp2Stream): Promise<void> {
  const timer = setTimeout(() => stream.destroy(), REQUEST_MS);
  stream.on("error", () => {}).on("close", () => clearTimeout(timer));
  const service = await readBody(stream, RULES)
    .then(readServiceName)
    .catch(() => undefined);
  if (stream.destroyed || stream.closed) return;
  if (service === undefined || !SERVICES.includes(service)) {
    const status = service === undefined ? GRPC_STATUS.INVALID_ARGUMENT : GRPC_STATUS.NOT_FOUND;
    return stream.respond({ ...HEADERS, "grpc-status": status }, { endStream: true });
  }
  stream.respond(HEADERS, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": 0 }));
  // One frame of two bytes: the field `status`, and its value.
  stream.end(Uint8Array.of(0, 0, 0, 0, 2, 0x08, endpoint.isReady?.() === false ? NOT_SERVING : SERVING));
}

function readServiceName(frame: Buffer | undefined): string | undefined {
  if (frame?.[0] !== 0 || frame.readUInt32BE(1) !== frame.length - PREFIX) return undefined;
  const reader = new WireReader(frame.subarray(PREFIX));
  let service = "";
  while (reader.more) {
    const found = reader.int();
    if (found === FIRST) service = reader.string();
    else reader.skip(found);
  }
  return service;
}
