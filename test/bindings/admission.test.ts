import { describe, expect, test } from "vitest";
import { A2AError } from "../../src/protocol/errors.js";
import { LIMITS } from "../support/arbitraries.js";
import { BINDINGS, call, EXAMPLES, HEADERS, SEND, SESSION, start } from "../support/bindings.js";

describe.each(BINDINGS)("%s", (binding) => {
  const send = (server, headers) => call(server, binding, "SendMessage", SEND, { ...HEADERS, ...headers });

  test("no operation is reached without a credential, or in another tenant", async () => {
    const server = await start();
    for (const [name, [request]] of Object.entries(EXAMPLES)) {
      const anonymous = await call(server, binding, name, request, {});
      expect(anonymous).toMatchObject({
        error: { code: "UNAUTHENTICATED" },
        headers: { "www-authenticate": "Bearer" },
      });
      const foreign = await call(server, binding, name, { ...request, tenant: "other" });
      expect(foreign.error.code).toBe("PERMISSION_DENIED");
      expect(server.refusals.at(-1)).toEqual(["PERMISSION_DENIED", SESSION, name]);
      if (binding !== "GRPC") expect([anonymous.status, foreign.status]).toEqual([401, 403]);
    }
    expect(server.refusals).toHaveLength(22);
    expect(server.calls).toEqual([]);
  });

  test("the version is compared by major and minor, and none is refused", async () => {
    const server = await start();
    expect((await send(server, { "a2a-version": "1.0.1" })).error).toBeUndefined();
    for (const version of ["", "0.3", "1.1"]) {
      const { error } = await send(server, { "a2a-version": version });
      expect(error).toMatchObject({ code: "VERSION_NOT_SUPPORTED", message: expect.stringContaining("A2A-Version") });
    }
  });

  test("a required extension must be asked for, and those that are active are echoed", async () => {
    const server = await start({ endpoint: { extensions: [{ uri: "urn:a", required: true }, { uri: "urn:b" }] } });
    expect((await send(server, {})).error.code).toBe("EXTENSION_SUPPORT_REQUIRED");
    expect((await send(server, { "a2a-extensions": "urn:x, urn:a" })).headers["a2a-extensions"]).toBe("urn:a");
    expect(server.calls[0].call.extensions).toEqual(["urn:x", "urn:a"]);
  });

  test("Idempotency-Key and Last-Event-ID reach the service once they are checked", async () => {
    const server = await start();
    const stream = (headers) => call(server, binding, "SendStreamingMessage", SEND, { ...HEADERS, ...headers });
    expect((await stream({ "idempotency-key": "k".repeat(257) })).error.field).toBe("Idempotency-Key");
    expect((await stream({ "last-event-id": "-1" })).error.field).toBe("Last-Event-ID");
    await stream({ "idempotency-key": "k".repeat(256), "last-event-id": "0" });
    expect(server.calls).toMatchObject([{ call: { idempotencyKey: "k".repeat(256), lastEventId: 0 } }]);
  });

  test("bad input is refused by field", async () => {
    const { error } = await call(await start(), binding, "GetTask", { id: "t", historyLength: -1 });
    expect(error).toMatchObject({ code: "INVALID_PARAMS", field: "historyLength" });
  });

  test("a body is taken up to the limit", async () => {
    const server = await start({ endpoint: { limits: { ...LIMITS, bodyBytes: 200_000 } } });
    const sized = (size) => ({ message: { ...SEND.message, parts: [{ text: "x".repeat(size) }] } });
    expect((await call(server, binding, "SendMessage", sized(199_800))).error).toBeUndefined();
    const { error } = await call(server, binding, "SendMessage", sized(200_001));
    expect(error.code).toBe("REQUEST_TOO_LARGE");
    expect(server.refusals).toMatchObject([
      ["REQUEST_TOO_LARGE", SESSION, binding === "JSONRPC" ? undefined : "SendMessage"],
    ]);
    expect(server.calls).toHaveLength(1);
  });

  test("verify sees the body, and replaces the session or refuses", async () => {
    const signed = { ...SESSION };
    const verify = async (_session, { headers }, body) => {
      if (Number(headers["x-at-least"]) > body.length) throw new A2AError("UNAUTHENTICATED", "Bad signature");
      return signed;
    };
    const server = await start({ endpoint: { verify, authenticate: async () => SESSION } });
    expect((await send(server, { "x-at-least": "1000" })).error.message).toBe("Bad signature");
    await send(server, { "x-at-least": "10" });
    expect(server.calls[0].call.session).toBe(signed);
  });

  test("an unexpected error reaches the caller as an id, and the log in full", async () => {
    const server = await start({ service: { SendMessage: () => Promise.reject(new Error("password=hunter2")) } });
    const { error } = await send(server, {});
    expect(error.code).toBe("INTERNAL_ERROR");
    expect(error.message).not.toContain("hunter2");
    expect(server.logs).toMatchObject([{ errorId: error.metadata.errorId, err: { message: "password=hunter2" } }]);
  });
});
