import { createRegistry, fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import { anyIs } from "@bufbuild/protobuf/wkt";
import { errorDetails, readError } from "../error-body.js";
import { type A2AError, ERRORS, GRPC_STATUS } from "../errors.js";
import { BadRequestSchema, ErrorInfoSchema, StatusSchema } from "../gen/google/rpc/status_pb.js";

export const STATUS_TRAILER = "grpc-status-details-bin";

const registry = createRegistry(ErrorInfoSchema, BadRequestSchema);

export function encodeStatus(error: A2AError): Buffer {
  const code = GRPC_STATUS[ERRORS[error.code].status];
  const status = fromJson(StatusSchema, { code, message: error.message, details: errorDetails(error) }, { registry });
  return Buffer.from(toBinary(StatusSchema, status));
}

/** Returns the error of a failed call. If the trailer is absent or unreadable, the status code decides its kind. */
export function decodeStatus({ code, message, trailer }: { code: number; message: string; trailer?: Uint8Array }) {
  const status = Object.entries(GRPC_STATUS).find(([, number]) => number === code)?.[0];
  return readError({ error: { status, message, details: trailer && decodeDetails(trailer) } });
}

function decodeDetails(trailer: Uint8Array): unknown {
  try {
    const status = fromBinary(StatusSchema, trailer);
    status.details = status.details.filter((any) => anyIs(any, ErrorInfoSchema) || anyIs(any, BadRequestSchema));
    return (toJson(StatusSchema, status, { registry }) as { details?: unknown }).details;
  } catch {
    return undefined;
  }
}
