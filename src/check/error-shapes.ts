/** Checks the raw error responses of the HTTP bindings, which the client parses leniently. Starts no task. */
import { jsonRpc, rest } from "../client/bindings/framing.js";
import { openNetwork } from "../client/network.js";
import { transportError } from "../client/transport.js";
import { ERRORS } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import { PROTOCOL_VERSION } from "../protocol/versions.js";
import { type Finding, fault, ok, warning } from "./finding.js";
import type { Subject } from "./subject.js";

interface Reply {
  /** 0 if there was no answer. */
  status: number;
  text: string;
  error: { code?: unknown; message?: unknown; data?: unknown; details?: unknown } | undefined;
}

/** A frame of a JavaScript, Java, Python or Go stack. */
const STACK = /\bat [^\n]{0,200}\.(?:[cm]?[jt]s|java):\d+|Traceback \(most recent|goroutine \d+ \[/;

/** Over the 100 kB default limit of common body parsers, but no larger than a small file. */
const LARGE = 200_000;

export async function* examineErrorShapes({ owner, options: { connection } }: Subject): AsyncGenerator<Finding> {
  const { protocolBinding, protocolVersion, url, tenant } = owner.interface;
  if (protocolBinding === "GRPC" || protocolVersion !== PROTOCOL_VERSION) return;
  const isRpc = protocolBinding === "JSONRPC";
  const id = crypto.randomUUID();
  const { url: address, body = "" } = (isRpc ? jsonRpc : rest)(new URL(url))(OPERATIONS.CancelTask, { id, tenant });
  const network = openNetwork(connection);
  const post = async (body: string): Promise<Reply> => {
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
      .then(replyOf, (error) => ({ status: 0, text: transportError(error, request).message, error: undefined }));
  };
  try {
    yield notFound(await post(body), isRpc);
    yield refusal("errors.malformed", "Malformed JSON", await post("{"), isRpc ? ERRORS.PARSE_ERROR.rpc : 400);
    if (isRpc) {
      const unknown = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "NoSuchMethod", params: {} });
      yield refusal("errors.unknown-method", "An unknown method", await post(unknown), ERRORS.METHOD_NOT_FOUND.rpc);
    }
    yield large(await post(body.replace("{", `{${" ".repeat(LARGE)}`)));
  } finally {
    await network.close();
  }
}

function replyOf({ status, body }: { status: number; body: Uint8Array }): Reply {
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
function malformed(check: string, request: string, { status, text, error }: Reply): Finding | undefined {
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

function refusal(check: string, request: string, reply: Reply, code: number): Finding {
  const given = reply.error?.code;
  const judged =
    given === code
      ? ok(check, `${request} gives error ${code}`)
      : fault(check, `${request} gives error ${given}`, `Answer with ${code}`);
  return malformed(check, request, reply) ?? judged;
}

function notFound(reply: Reply, isRpc: boolean): Finding {
  const check = "errors.shape";
  const details = [isRpc ? reply.error?.data : reply.error?.details].flat();
  const named = details.some((detail) => Object(detail)["@type"] === "type.googleapis.com/google.rpc.ErrorInfo");
  const fix = `Put a google.rpc.ErrorInfo, with its reason and the domain a2a-protocol.org, in error.${isRpc ? "data" : "details"}`;
  const judged = named
    ? ok(check, "Errors carry an ErrorInfo")
    : (isRpc ? warning : fault)(check, "Errors carry no ErrorInfo, by which clients tell them apart", fix);
  return malformed(check, "A request for a missing task", reply) ?? judged;
}

function large(reply: Reply): Finding {
  const [check, request] = ["errors.large-request", `A request of ${LARGE / 1000} kB`];
  const judged =
    reply.status === 413
      ? warning(check, `${request} is refused`, "Raise the body limit, if callers send files")
      : ok(check, `${request} is read`);
  return malformed(check, request, reply) ?? judged;
}
