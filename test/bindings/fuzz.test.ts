import { randomUUID } from "node:crypto";
import { Metadata } from "@grpc/grpc-js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { signRequest } from "../../src/keys/request-signature.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import { encode } from "../../src/protocol/binary/encode.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { collectGrpc, grpcClient, openGrpc } from "../support/bindings.js";
import { edited, oddText, oddValue, spoiled, target } from "../support/fuzz.js";
import { message } from "../support/rest.js";
import { STORES } from "../support/stores.js";
import { BINDINGS, wireCaller } from "../support/wire.js";

const FRESH = "fresh";
const PARTS = [
  { text: "hi", metadata: { a: 1 } },
  { data: { n: 1 }, mediaType: "application/json" },
  { raw: "aGk=", filename: "hi.txt", mediaType: "text/plain" },
];

/** A valid request for each operation, with as many fields as it can have. `id` is a finished task. */
function requestsFor(id, url) {
  const hook = { id: "hook", url, token: "t", authentication: { scheme: "Bearer", credentials: "c" } };
  const sent = (skillId, more) => ({
    messageId: FRESH,
    role: "ROLE_USER",
    parts: PARTS,
    metadata: { skillId },
    ...more,
  });
  const configuration = { acceptedOutputModes: ["text/plain"], historyLength: 1, taskPushNotificationConfig: hook };
  const since = { statusTimestampAfter: "2020-01-01T00:00:00Z", status: "TASK_STATE_COMPLETED" };
  return [
    ["SendMessage", { message: sent("echo", { contextId: "c", referenceTaskIds: [id] }), configuration }],
    ["SendMessage", { message: { messageId: FRESH, role: "ROLE_USER", parts: [{ text: "more" }], taskId: id } }],
    ["SendStreamingMessage", { message: sent("typed", { extensions: ["urn:e"] }), metadata: { a: 1 } }],
    ["GetTask", { id, historyLength: 1, tenant: "acme" }],
    ["ListTasks", { contextId: "c", pageSize: 2, pageToken: "", historyLength: 1, includeArtifacts: true, ...since }],
    ["CancelTask", { id, metadata: { a: 1 } }],
    ["SubscribeToTask", { id }],
    ["CreateTaskPushNotificationConfig", { taskId: id, ...hook }],
    ["GetTaskPushNotificationConfig", { taskId: id, id: "hook" }],
    ["ListTaskPushNotificationConfigs", { taskId: id, pageSize: 1, pageToken: "" }],
    ["DeleteTaskPushNotificationConfig", { taskId: id, id: "hook" }],
    ["GetExtendedAgentCard", { tenant: "acme" }],
  ];
}

const withFreshId = (request) =>
  request.message?.messageId === FRESH
    ? { ...request, message: { ...request.message, messageId: randomUUID() } }
    : request;

/** Whether the binding has a way to write this request at all. */
function canCarry(binding, name, request) {
  try {
    if (binding === "GRPC") encode(OPERATIONS[name].request, request);
    if (binding === "HTTP+JSON") encodeURI(`${request.id} ${request.taskId} ${Object.values(request)}`);
    return true;
  } catch {
    return false;
  }
}

const headerText = fc.oneof(fc.string(), fc.constantFrom("0", "-1", "999999999999999", '"', "(", ";", ",", ":", "=?1"));

/** Like `wireCaller`, but with one connection for all its gRPC calls. */
async function fuzzing(binding, keys) {
  const { server, ...rest } = await target(keys);
  const caller = await wireCaller(server, binding);
  const client = grpcClient(server);
  const headers = { "a2a-version": "1.0", authorization: `Bearer ${await server.issuer.token()}` };
  const attempt = (name, request, more) =>
    binding === "GRPC"
      ? collectGrpc(openGrpc(client, name, request, { ...headers, ...more }))
      : caller.attempt(name, request, more);
  const codeOf = async (name, request, more = {}) => (await attempt(name, request, more)).error?.code;
  return { ...rest, server, caller, client, headers, codeOf, task: await caller.send({ skill: "echo" }) };
}

describe.each(STORES)("on %s", (kind) => {
  test.each(BINDINGS)("no request, page token or event id breaks a server on %s", async (binding) => {
    const { survives, receiver, caller, codeOf, task } = await fuzzing(binding, { kind });
    const odd = binding === "GRPC" ? fc.oneof(oddText, oddValue) : oddValue;
    const requests = fc
      .oneof(...requestsFor(task.id, receiver.url).map(([name, one]) => fc.tuple(fc.constant(name), spoiled(one, odd))))
      .filter(([name, request]) => canCarry(binding, name, request));
    const codes = await survives(requests, ([name, request]) => codeOf(name, withFreshId(request)), 150);
    expect([...codes]).toEqual(expect.arrayContaining(["OK", "INVALID_PARAMS", "TASK_NOT_FOUND"]));

    await caller.send({ skill: "echo" });
    const { nextPageToken } = await caller.list({ pageSize: 1 });
    const tokens = edited(nextPageToken).filter((token) => token !== nextPageToken);
    const refusals = await survives(tokens, (pageToken) => codeOf("ListTasks", { pageToken }), 20);
    expect([...refusals]).toEqual(["INVALID_PARAMS"]);

    const ids = fc.oneof(headerText, fc.nat(9).map(String), fc.bigInt({ min: 0n, max: 10n ** 17n }).map(String));
    const resume = (id) => codeOf("SubscribeToTask", { id: task.id }, { "last-event-id": id.trim() });
    expect(await survives(ids, resume, 25)).toContain("OK");
  });
});

test.each(BINDINGS)("no damaged signature breaks a server on %s", async (binding) => {
  const key = await importSigningKey(await generateSigningJwk("EdDSA"));
  const auth = { signatures: { required: false, keys: { keys: [key.publicJwk] } } };
  const { survives, server, headers, codeOf, task } = await fuzzing(binding, { auth });
  const request = { method: "POST", url: `${server.url}/rpc`, headers, body: Buffer.from("{}") };
  const signed = await signRequest(request, key);
  const damaged = Object.entries(signed).map(([name, value]) =>
    edited(value, headerText).map((text) => ({ ...signed, [name]: text.trim() })),
  );
  const codes = await survives(fc.oneof(...damaged), (more) => codeOf("CancelTask", { id: task.id }, more), 60);
  expect([...codes]).toEqual(["UNAUTHENTICATED"]);
});

test.each(BINDINGS)("no damaged bytes break a server on %s", async (binding) => {
  const { survives, server, client, headers } = await fuzzing(binding, {});
  const params = { message: message({ skill: "echo", parts: PARTS }), configuration: { historyLength: 1 } };
  const { grpcPath, request } = OPERATIONS.SendMessage;
  const valid = {
    GRPC: encode(request, params),
    JSONRPC: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "SendMessage", params }),
    "HTTP+JSON": JSON.stringify(params),
  }[binding];
  async function send(body) {
    if (binding === "GRPC") {
      const metadata = Metadata.fromHttp2Headers(headers);
      return (await collectGrpc(client.makeServerStreamRequest(grpcPath, (b) => b, String, body, metadata))).error
        ?.code;
    }
    const init = { method: "POST", headers: { ...headers, "content-type": "application/json" }, body };
    const { error } = await (await fetch(server.url + (binding === "JSONRPC" ? "/rpc" : "/message:send"), init)).json();
    return (error?.data ?? error?.details)?.[0].reason;
  }
  const noise = fc.uint8Array({ maxLength: 3 }).map((bytes) => Buffer.from(bytes).toString("latin1"));
  const bodies = edited(Buffer.from(valid).toString("latin1"), noise).map((text) => Buffer.from(text, "latin1"));
  expect((await survives(bodies, send, 80)).size).toBeGreaterThan(1);
});
