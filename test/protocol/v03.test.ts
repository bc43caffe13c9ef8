import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { normalizeCard } from "../../src/client/discovery/normalize.js";
import { A2AError } from "../../src/protocol/errors.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { readRequest, readResponse } from "../../src/protocol/read.js";
import { renameField } from "../../src/protocol/v03/errors.js";
import { METHODS } from "../../src/protocol/v03/names.js";
import { readParams, readResult } from "../../src/protocol/v03/read.js";
import { writeParams, writeResult } from "../../src/protocol/v03/write.js";
import { LIMITS, messagesOf } from "../support/arbitraries.js";
import { said } from "../support/v03.js";

const NAMES = Object.keys(METHODS);
const SEEDED = { seed: 3, numRuns: 60 };
const wire = (value) => JSON.parse(JSON.stringify(value ?? {}));

function request(name, params) {
  const reshaped = readParams(name, params);
  try {
    return readRequest(name, reshaped, LIMITS);
  } catch (error) {
    throw renameField(name, error);
  }
}

const response = (name, result) =>
  name === "GetExtendedAgentCard"
    ? normalizeCard(readResult(name, result))
    : readResponse(name, readResult(name, result));

/** Leaves out what 0.3 has no place for. The generated user data has none of these keys. */
const expressible = (value) =>
  JSON.parse(JSON.stringify(value), function (key, field) {
    if (/^(tenant|pageSize|pageToken|nextPageToken)$/.test(key)) return undefined;
    if (/^(filename|mediaType)$/.test(key) && ("text" in this || "data" in this)) return undefined;
    if (key === "historyLength" && field === 0) return undefined;
    if (key === "taskPushNotificationConfig") delete field.taskId;
    // An empty object cannot be told from none once the mark of a wrapped value is taken out of it.
    if (key === "metadata" && "data" in this && Object.keys(field).length === 0) return undefined;
    return field;
  });

/** A webhook outside a message always has both ids. */
const identified = (value) => {
  if (value.configs) return { configs: value.configs.map(identified) };
  return value.url ? { id: "hook", taskId: "task", ...value } : value;
};
const valid = (schema) => messagesOf(schema).map((value) => identified(expressible(value)));

describe("a round trip through 0.3", () => {
  test.each(NAMES)("keeps a request for %s", (name) => {
    const keeps = (sent) => {
      const expected = sent.message ? { configuration: {}, ...sent } : sent;
      expect(request(name, wire(writeParams(name, sent)))).toEqual(expected);
    };
    fc.assert(fc.property(valid(OPERATIONS[name].request), keeps), SEEDED);
  });

  test.each(NAMES.filter((name) => !name.startsWith("Delete")))("keeps a response to %s", (name) => {
    const card = name === "GetExtendedAgentCard";
    const keeps = (sent) => {
      expect(response(name, wire(writeResult(name, sent)))).toEqual(card ? normalizeCard(sent) : sent);
    };
    fc.assert(fc.property((card ? messagesOf : valid)(OPERATIONS[name].response), keeps), SEEDED);
  });
});

describe("malformed input", () => {
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(undefined, null, [], {}, [null], "", "__proto__", "constructor", "file", "data", "task", "\ud800"),
  );
  const placesIn = (value) =>
    value && typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
      : [];
  /** Valid JSON with up to three of its values replaced. */
  const damaged = (sound) =>
    fc.tuple(sound, fc.array(fc.tuple(fc.nat(), junk), { minLength: 1, maxLength: 3 })).map(([json, changes]) => {
      const root = { json: wire(json) };
      const places = placesIn(root);
      for (const [at, value] of changes) {
        const [owner, key] = places[at % places.length];
        owner[key] = value;
      }
      return wire(root).json;
    });

  test.each([
    ["request", writeParams, request],
    ["response", writeResult, response],
  ])("in a %s is read or refused by field, and never crashes", (side, write, read) => {
    let refused = 0;
    for (const name of NAMES.filter((name) => name !== "GetExtendedAgentCard")) {
      const survives = (json) => {
        try {
          read(name, json);
        } catch (error) {
          refused++;
          expect(error).toBeInstanceOf(A2AError);
          expect(error).toMatchObject({ code: "INVALID_PARAMS", message: expect.stringContaining(error.field) });
        }
      };
      const sound = valid(OPERATIONS[name][side]).map((value) => write(name, value));
      fc.assert(fc.property(damaged(sound), survives), { seed: 3, numRuns: 150 });
    }
    expect(refused).toBeGreaterThan(400);
  });

  const withPart = (part) => ({ message: said("", { parts: [part] }) });
  const hook = (config) => ({ taskId: "t", pushNotificationConfig: { url: "https://a.example", ...config } });
  test.each([
    ["SendMessage", { message: said("", { role: "ROLE_USER" }) }, "message.role must be one of user, agent"],
    ["SendMessage", { message: said("", { kind: "task" }) }, "message.kind must be message"],
    ["SendMessage", { message: said(""), configuration: { blocking: "no" } }, "configuration.blocking must be true"],
    ["SendMessage", withPart({ raw: "aGk=" }), "message.parts[0].kind must be one of text, file, data"],
    ["SendMessage", withPart({ kind: "text" }), "message.parts[0].text must be a string"],
    ["SendMessage", withPart({ kind: "data", data: [1] }), "message.parts[0].data must be an object"],
    ["SendMessage", withPart({ kind: "file", file: {} }), "message.parts[0].file must have exactly one of bytes, uri"],
    ["SendMessage", withPart({ kind: "file", file: { bytes: "?" } }), "message.parts[0].file.bytes must be base64"],
    ["SendMessage", withPart({ kind: "file", file: { uri: "u", mimeType: 1 } }), "message.parts[0].file.mimeType must"],
    [
      "SendMessage",
      { message: said(""), configuration: hook({ url: 1 }) },
      "configuration.pushNotificationConfig.url must",
    ],
    [
      "SendMessage",
      { message: said("", { parts: Array(1001).fill({ text: "" }) }) },
      "message.parts must not have more",
    ],
    ["CreateTaskPushNotificationConfig", hook({ url: "" }), "pushNotificationConfig.url is required"],
    [
      "CreateTaskPushNotificationConfig",
      hook({ authentication: { schemes: [], credentials: "c" } }),
      "pushNotificationConfig.authentication.schemes[0] is required",
    ],
    ["DeleteTaskPushNotificationConfig", { id: "t" }, "pushNotificationConfigId is required"],
    ["DeleteTaskPushNotificationConfig", { pushNotificationConfigId: "c" }, /^id is required/],
  ])("to %s is refused in 0.3's own names: %#", (name, params, problem) => {
    expect(() => request(name, params)).toThrow(problem);
  });
});

describe("0.3's own rules", () => {
  const configured = (configuration) => request("SendMessage", { message: said(""), configuration }).configuration;

  test("a send waits unless blocking is false, and a written one says which", () => {
    expect([{}, { blocking: true }, { returnImmediately: true }].map(configured)).toEqual([{}, {}, {}]);
    expect(configured({ blocking: false })).toEqual({ returnImmediately: true });
    const { message } = request("SendMessage", { message: said("") });
    expect(wire(writeParams("SendMessage", { message })).configuration).toEqual({ blocking: true });
  });

  test("a history length of 0 is no limit", () => {
    expect(configured({ historyLength: 0 })).toEqual({});
    expect(request("GetTask", { id: "t", historyLength: 0 })).toEqual({ id: "t" });
  });

  test("kinds may be left out of a message and its parts", () => {
    const parts = [{ text: "" }, { data: {} }, { file: { uri: "u", name: "n" } }];
    const { message } = request("SendMessage", { message: { messageId: "m", role: "user", parts } });
    expect(message.parts).toEqual([{ text: "" }, { data: {} }, { url: "u", filename: "n" }]);
  });

  test("data that is not an object is wrapped as the official SDKs wrap it", () => {
    const message = { messageId: "m", role: "ROLE_AGENT", parts: [{ data: null }, { data: { value: 1 } }] };
    const written = wire(writeResult("SendMessage", { message }));
    expect(written.parts).toEqual([
      { kind: "data", data: { value: null }, metadata: { data_part_compat: true } },
      { kind: "data", data: { value: 1 } },
    ]);
    expect(response("SendMessage", written)).toEqual({ message });
  });

  test("a time without a zone is UTC, and the unknown state is refused", () => {
    const status = (given) => response("GetTask", { kind: "task", id: "t", status: given }).status;
    expect(status({ state: "working", timestamp: "2030-01-31T12:00:00.123456" }).timestamp).toBe(
      "2030-01-31T12:00:00.123456Z",
    );
    expect(status({ state: "working", timestamp: "2030-01-31T12:00:00+01:00" }).timestamp).toBe(
      "2030-01-31T11:00:00.000Z",
    );
    expect(() => status({ state: "unknown" })).toThrow("status.state must be one of submitted, working");
  });
});
