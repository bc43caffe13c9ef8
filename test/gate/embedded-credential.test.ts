import { expect, it } from "vitest";
import { createSession } from "../../src/gate/identity/index.js";
import { rejectEmbeddedCredential } from "../../src/gate/refusals.js";

const value = "a-secret-token-of-some-length";
const session = createSession({ issuer: "test", caller: { agent: "a" }, credential: { kind: "bearer", value } });
/** The bytes in one slice of a decoded file. */
const SLICE = 1.5 * 1024 * 1024;

function sendFile(text, offset) {
  const bytes = Buffer.alloc(2 * SLICE + 100, " ");
  bytes.write(text, offset);
  rejectEmbeddedCredential({ parts: [{ raw: bytes.toString("base64") }] }, session);
}

it.each([0, SLICE - value.length + 1, SLICE - 1, SLICE, 2 * SLICE + 100 - value.length])(
  "finds the credential at byte %i of a large file",
  (offset) => {
    expect(() => sendFile(value, offset)).toThrow("contains the credential");
    expect(() => sendFile(value.slice(1), offset)).not.toThrow();
  },
);
