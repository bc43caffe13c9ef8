import { expect, test } from "vitest";
import { decodeStatus, encodeStatus } from "../../src/protocol/binary/status.js";
import { jsonRpcErrorBody, readError, restErrorBody } from "../../src/protocol/error-body.js";
import { A2AError, ERRORS } from "../../src/protocol/errors.js";
import { parseJson } from "../../src/protocol/json.js";
import { readRequest, readResponse } from "../../src/protocol/read.js";
import { LIMITS } from "../support/arbitraries.js";

const message = (fields) => ({ message: { messageId: "m", role: "ROLE_USER", parts: [{ text: "hi" }], ...fields } });
const part = (fields) => message({ parts: [{ text: "" }, fields] });
const send = (json) => readRequest("SendMessage", json, LIMITS);
const list = (json) => readRequest("ListTasks", json, LIMITS);
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const parse = (text) => parseJson(Buffer.from(text), LIMITS.depth);

test("every spelling of a request gives the same JSON, in the same order", () => {
  const request = send({
    configuration: { history_length: "0", returnImmediately: false, acceptedOutputModes: null },
    message: {
      parts: [{ raw: "-_9", media_type: "", kind: "file" }, { data: null, text: null }, { text: "" }],
      role: 1,
      message_id: "m",
      extensions: [],
    },
    tenant: "",
  });
  const parts = [{ raw: "+/8=" }, { data: null }, { text: "" }];
  expect(JSON.stringify(request)).toBe(JSON.stringify({ ...message({ parts }), configuration: { historyLength: 0 } }));
});

test("times become UTC, under either name of the filter", () => {
  expect(list({ lastUpdatedAfter: "2030-01-01T02:00:00+02:00", status: "TASK_STATE_UNSPECIFIED" })).toEqual({
    statusTimestampAfter: "2030-01-01T00:00:00.000Z",
  });
  expect(list({ status_timestamp_after: "1969-12-31T23:59:59.1234Z" })).toEqual({
    statusTimestampAfter: "1969-12-31T23:59:59.123400Z",
  });
});

test.each([
  ["request", send, []],
  ["message", send, {}],
  ["message.messageId", send, message({ messageId: "" })],
  ["message.messageId", send, message({ messageId: "m".repeat(257) })],
  ["message.messageId", send, message({ messageId: "\ud800" })],
  ["message.referenceTaskIds[0]", send, message({ referenceTaskIds: [null] })],
  ["message.role", send, message({ role: "user" })],
  ["message.role", send, message({ role: 0 })],
  ["message.role", send, message({ role: 3 })],
  ["message.parts", send, message({ parts: [] })],
  ["message.parts", send, message({ parts: Array(1001).fill({ text: "" }) })],
  ["message.parts[1]", send, part({})],
  ["message.parts[1]", send, part({ text: "a", url: "b" })],
  ["message.parts[1].text", send, part({ text: 1 })],
  ["message.parts[1].raw", send, part({ raw: "not base64" })],
  ["message.parts[1].raw", send, part({ raw: "YQ=" })],
  ["message.parts[1].raw", send, part({ raw: "YWJjZ" })],
  ['message.parts[1].data["a b"][0]', send, part({ data: parse('{"a b":[1e999]}') })],
  ["message.parts[1].data", send, part({ data: parse(nested(65)) })],
  ["message.parts[1].data", send, part({ data: parse(nested(2500)) })],
  ["message.metadata", send, message({ metadata: [] })],
  ["message.metadata", send, message({ metadata: { a: "é".repeat(33_000) } })],
  ["historyLength", list, { historyLength: -1 }],
  ["historyLength", list, { historyLength: 1.5 }],
  ["historyLength", list, { historyLength: "" }],
  ["pageSize", list, { pageSize: 0 }],
  ["pageSize", list, { pageSize: 101 }],
  ["status", list, { status: "DONE" }],
  ["includeArtifacts", list, { includeArtifacts: "yes" }],
  ["statusTimestampAfter", list, { statusTimestampAfter: "2030-02-30T00:00:00Z" }],
  ["statusTimestampAfter", list, { statusTimestampAfter: "yesterday" }],
])("a bad %s is refused by name (%#)", (field, read, json) => {
  expect(() => read(json)).toThrow(expect.objectContaining({ code: "INVALID_PARAMS", field }));
});

test("data at the depth limit passes, and brackets in strings do not count", () => {
  const data = [parse(nested(63)), `\\"${"[".repeat(100_000)}`];
  expect(send(parse(JSON.stringify(part({ data }))))).toEqual(part({ data }));
});

test("a body nested a million deep is refused unparsed", () => {
  expect(() => parse("[".repeat(1_000_000))).toThrow("body must not be nested more than 64 deep");
});

test("a BOM is dropped, invalid UTF-8 is refused, and a parse error does not quote the body", () => {
  expect(parse('\uFEFF{"a":1}')).toEqual({ a: 1 });
  expect(() => parse([0x22, 0xff, 0x22])).toThrow("not valid UTF-8");
  expect(() => parse("secret")).toThrow(/^The body is not valid JSON$/);
});

test("an answer gets back the required fields that ProtoJSON left out as empty", () => {
  expect(readResponse("ListTasks", {})).toEqual({ tasks: [], nextPageToken: "", pageSize: 0, totalSize: 0 });
  expect(() => readResponse("GetTask", { id: "t", status: {} })).toThrow("status.state is required");
});

test.each(Object.keys(ERRORS))("%s survives each binding's error form", (code) => {
  const error = new A2AError(code, "No", { field: "id", metadata: { taskId: "t" } });
  const expected = { code, message: "No", field: "id", metadata: { taskId: "t" } };
  expect(readError(restErrorBody(error))).toMatchObject(expected);
  expect(readError(jsonRpcErrorBody(error, 1))).toMatchObject(expected);
  expect(decodeStatus({ code: 2, message: "No", trailer: encodeStatus(error) })).toMatchObject(expected);
});

test("an error with no ErrorInfo is known by its code, then its status", () => {
  expect(readError({ error: { code: -32001, data: "gone" } }, 500).code).toBe("TASK_NOT_FOUND");
  expect(readError("<html>", 404).code).toBe("NOT_FOUND");
  expect(readError(undefined, 502)).toMatchObject({ code: "INTERNAL_ERROR", message: expect.stringContaining("502") });
  expect(decodeStatus({ code: 16, message: "Who?", trailer: Buffer.from([0xff]) }).code).toBe("UNAUTHENTICATED");
});
