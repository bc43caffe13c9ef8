/** Checks the raw error responses of the HTTP bindings, which the client parses leniently. Starts no task. */
import { jsonRpc, rest } from "../client/bindings/framing.js";
import { openNetwork } from "../client/network.js";
import { transportError } from "../client/transport.js";
import { ERRORS } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import { PROTOCOL_VERSION } from "../protocol/versions.js";
import { type Finding, fault, ok, warning } from "./finding.js";
import type { CheckedInterface } from "./subject.js";

interface RawReply {
  /** 0 if there was no answer. */
  status: number;
  text: string;
  error: { code?: unknown; message?: unknown; data?: unknown; details?: unknown } | undefined;
}

/** A frame of a JavaScript, Java, Python or Go stack. */
const STACK = /\bat [^\n]{0,200}\.(?:[cm]?[jt]s|java):\d+|Traceback \(most recent|goroutine \d+ \[/;

/** Over the 100 kB default limit of common body parsers, but no larger than a small file. */
const LARGE = 200_000;

export async function* examineErrorShapes({
  owner,
  options: { connection },
}: CheckedInterface): AsyncGenerator<Finding> {
  const { protocolBinding, protocolVersion, url, tenant } = owner.interface;
  if (protocolBinding === "GRPC" || protocolVersion !== PROTOCOL_VERSION) return;
  const isRpc = protocolBinding === "JSONRPC";
  const id = crypto.randomUUID();
  const { url: address, body = "" } = (isRpc ? jsonRpc : rest)(new URL(url))(OPERATIONS.CancelTask, { id, tenant });
  const network = openNetwork(connection);
  const post = async (body: string): Promise<RawReply> => {
    const { token, timeout = 0 } = connection;
    const headers = {
      ...connection.headers,
      ...(token && { authorization: `Bearer ${token}` }),
      "a2a-version": protocolVersion,
      "content-type": "application/json",
    };
    const request = { method: "POST", headers, body, timeout, maxBytes: 2 ** 20 };
    return network
      .transport(new URL(address).origin)
      .request(address, request)
      .then(parseReply, (error) => ({ status: 0, text: transportError(error, request).message, error: undefined }));
  };
  try {
    yield checkErrorInfo(await post(body), isRpc);
    yield checkErrorCode("errors.malformed", "Malformed JSON", await post("{"), isRpc ? ERRORS.PARSE_ERROR.rpc : 400);
    if (isRpc) {
      const unknown = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "NoSuchMethod", params: {} });
      yield checkErrorCode(
        "errors.unknown-method",
        "An unknown method",
        await post(unknown),
        ERRORS.METHOD_NOT_FOUND.rpc,
      );
    }
    yield checkLargeRequest(await post(body.replace("{", `{${" ".repeat(LARGE)}`)));
  } finally {
    await network.close();
  }
}

function parseReply({ status, body }: { status: number; body: Uint8Array }): RawReply {
  const text = new TextDecoder().decode(body);
  try {
    const { error } = JSON.parse(text);
    return {
      status,
      text,
      error: typeof error?.code === "number" && typeof error.message === "string" ? error : undefined,
    };
  } catch {
    return { status, text, error: undefined };
  }
}

/** Returns a fault if the reply is not a well-formed error. */
function findMalformed(check: string, request: string, { status, text, error }: RawReply): Finding | undefined {
  const fix =
    "Handle errors in front of the A2A handler too, such as the body parser's, and answer with the binding's JSON error";
  if (STACK.test(text))
    return fault(
      check,
      `${request} was answered with a stack trace (HTTP ${status})`,
      `${fix}. Keep the detail in the log`,
    );
  if (status === 0) return fault(check, `${request} got no answer: ${text}`, fix);
  return error ? undefined : fault(check, `${request} was answered with HTTP ${status} and no error object`, fix);
}

function checkErrorCode(check: string, request: string, reply: RawReply, code: number): Finding {
  const given = reply.error?.code;
  const finding =
    given === code
      ? ok(check, `${request} gives error ${code}`)
      : fault(check, `${request} gives error ${given}`, `Answer with ${code}`);
  return findMalformed(check, request, reply) ?? finding;
}

function checkErrorInfo(reply: RawReply, isRpc: boolean): Finding {
  const check = "errors.shape";
  const details = [isRpc ? reply.error?.data : reply.error?.details].flat();
  const named = details.some((detail) => Object(detail)["@type"] === "type.googleapis.com/google.rpc.ErrorInfo");
  const fix = `Put a google.rpc.ErrorInfo, with its reason and the domain a2a-protocol.org, in error.${isRpc ? "data" : "details"}`;
  const finding = named
    ? ok(check, "Errors carry an ErrorInfo")
    : (isRpc ? warning : fault)(check, "Errors carry no ErrorInfo, by which clients tell them apart", fix);
  return findMalformed(check, "A request for a missing task", reply) ?? finding;
}

function checkLargeRequest(reply: RawReply): Finding {
  const [check, request] = ["errors.large-request", `A request of ${LARGE / 1000} kB`];
  const finding =
    reply.status === 413
      ? warning(check, `${request} is refused`, "Raise the body limit, if callers send files")
      : ok(check, `${request} is read`);
  return findMalformed(check, request, reply) ?? finding;
}
