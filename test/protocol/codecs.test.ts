import * as sdk from "@a2a-js/sdk";
import { A2AService } from "@a2a-js/sdk/server/grpc";
import { fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decode } from "../../src/protocol/binary/decode.js";
import { encode } from "../../src/protocol/binary/encode.js";
import { A2AError } from "../../src/protocol/errors.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { readRequest, readResponse } from "../../src/protocol/read.js";
import { LIMITS, messagesOf } from "../support/arbitraries.js";

const CODECS = { ...sdk };
const official = new Map(Object.values(A2AService).map((method) => [method.path, method]));
const forAll = (schema, check) => fc.assert(fc.property(messagesOf(schema), check), { seed: 1, numRuns: 40 });

test("the table has the official SDK's methods", () => {
  const ours = Object.values(OPERATIONS).map(({ grpcPath, streaming }) => [grpcPath, streaming]);
  expect(ours.sort()).toEqual([...official].map(([path, method]) => [path, method.responseStream]).sort());
});

const cases = Object.values(OPERATIONS)
  .flatMap(({ name, request, response, grpcPath }) => [
    { name, grpcPath, side: "request", schema: request, read: (json) => readRequest(name, json, LIMITS) },
    { name, grpcPath, side: "response", schema: response, read: (json) => readResponse(name, json) },
  ])
  .filter(({ schema }) => schema.fields.length > 0);

describe.each(cases)("$name $side", ({ grpcPath, side, schema, read }) => {
  const codec = CODECS[schema.name];
  const method = official.get(grpcPath);

  test("agrees with protobuf-es in JSON and in binary", () => {
    forAll(schema, (json) => {
      const message = fromJson(schema, json);
      expect(read(toJson(schema, message, { useProtoFieldName: true, enumAsInteger: true }))).toEqual(json);
      expect(read(decode(schema, Buffer.from(toBinary(schema, message))))).toEqual(json);
      expect(fromBinary(schema, new Uint8Array(encode(schema, json)))).toEqual(message);
    });
  });

  test("agrees with the official SDK in JSON and in binary", () => {
    expect(Object.keys(codec.fromJSON({})).sort()).toEqual(schema.members.map((member) => member.localName).sort());
    forAll(schema, (json) => {
      expect(read(codec.toJSON(codec.fromJSON(json)))).toEqual(json);
      expect(read(decode(schema, method[`${side}Serialize`](codec.fromJSON(json))))).toEqual(json);
      expect(read(codec.toJSON(method[`${side}Deserialize`](encode(schema, json))))).toEqual(json);
    });
  });
});

describe("the binary form", () => {
  const schema = OPERATIONS.SendMessage.request;
  const send = (part) => ({ message: { messageId: "m", role: "ROLE_USER", parts: [part] } });
  const read = (bytes) => readRequest("SendMessage", decode(schema, bytes, LIMITS), LIMITS);
  const wrap = (tag, ...bytes) => [tag, bytes.length, ...bytes];
  const withPart = (...part) => Buffer.from(wrap(0x12, ...wrap(0x0a, 0x6d), 0x20, 1, ...wrap(0x2a, ...part)));

  test("keeps null data, NUL, a leading BOM and __proto__ keys", () => {
    const data = JSON.parse('{"__proto__":{"admin":true},"\\u0000":"\\ufeffa\\u0000"}');
    const [part] = read(encode(schema, send({ data }))).message.parts;
    expect(JSON.stringify(part.data)).toBe(JSON.stringify(data));
    expect(part.data.admin).toBeUndefined();
    expect(read(encode(schema, send({ data: null }))).message.parts).toEqual([{ data: null }]);
  });

  test.each(["0001-01-01T00:00:00.000Z", "1969-12-31T23:59:59.000000001Z"])("keeps the time %s", (time) => {
    const { request } = OPERATIONS.ListTasks;
    const json = { statusTimestampAfter: time };
    expect(encode(request, json)).toEqual(Buffer.from(toBinary(request, fromJson(request, json))));
    expect(decode(request, encode(request, json))).toEqual(json);
  });

  test("skips unknown fields of every wire type", () => {
    const unknown = [0x78, 0x81, 1, 0x79, ...Array(8).fill(0), ...wrap(0x7a, 1), 0x7d, 0, 0, 0, 0];
    expect(read(withPart(...unknown, ...wrap(0x0a, 0x61)))).toEqual(send({ text: "a" }));
  });

  test.each([
    ["two contents", [...wrap(0x0a, 0x61), ...wrap(0x1a, 0x61)], "message.parts[0] must have exactly one"],
    ["invalid UTF-8", wrap(0x0a, 0xff), "message.parts[0].text must be valid UTF-8"],
    ["a length past its message", [0x0a, 9, 0x61], "message.parts[0].text is not valid protobuf"],
    ["the wrong wire type", [0x08, 1], "message.parts[0].text is not valid protobuf"],
    ["NaN", wrap(0x22, 0x11, 0, 0, 0, 0, 0, 0, 0xf8, 0x7f), "message.parts[0].data must be a finite number"],
  ])("refuses a part with %s", (_, part, message) => {
    expect(() => read(withPart(...part))).toThrow(message);
  });

  test("refuses a role that has no name", () => {
    const bytes = withPart(...wrap(0x0a, 0x61));
    bytes[bytes.indexOf(0x20) + 1] = 7;
    expect(() => read(bytes)).toThrow("message.role");
  });

  test.each([65, 2500, 1_000_000])("refuses data nested %i deep", (depth) => {
    // Built from the inside out, since no recursive encoder could write it.
    const backwards = [0, 0x08];
    const enclose = (tag) => {
      const length = [];
      for (let rest = backwards.length; rest > 0; rest >>>= 7) length.push((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0));
      backwards.push(...length.reverse(), tag);
    };
    for (let level = 0; level < depth; level++) [0x0a, 0x32].forEach(enclose);
    [0x22, 0x2a, 0x12].forEach(enclose);
    expect(() => read(Buffer.from(backwards.reverse()))).toThrow(
      "message.parts[0].data must not be nested more than 64",
    );
  });

  test("reads damaged bytes or refuses them, and never fails in another way", () => {
    const damaged = fc.tuple(messagesOf(schema), fc.nat(), fc.nat(255)).map(([json, at, byte]) => {
      const bytes = encode(schema, json);
      bytes[at % bytes.length] = byte;
      return bytes;
    });
    const readsOrRefuses = (bytes) => {
      try {
        return read(bytes).message.parts.length > 0;
      } catch (error) {
        return error instanceof A2AError;
      }
    };
    fc.assert(fc.property(damaged, readsOrRefuses), { seed: 2, numRuns: 500 });
  });
});
