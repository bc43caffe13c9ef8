import { generateKeyPairSync } from "node:crypto";
import { calculateJwkThumbprint } from "jose";
import { expect, test } from "vitest";
import { parseKeyFile, publicKeySet, usableKeys } from "../../src/keys/key-set.js";
import { findAlgorithm, generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";

const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 }).publicKey;
const ec = generateKeyPairSync("ec", { namedCurve: "P-256" });
const keys = [
  { ...rsa.export({ format: "jwk" }), kid: "7", exp: 1_900_000_000, revoked: false },
  ec.publicKey.export({ format: "jwk" }),
];
const pretty = (keys) => JSON.stringify({ keys }, null, 2);
const padded = (text, before = []) => Buffer.from([...before, ...Buffer.from(text, "base64url")]).toString("base64");

test.each([
  ["CRLF and tabs", JSON.stringify({ keys }, null, "\t").replaceAll("\n", "\r\n")],
  ["quoted values and a bare kid", pretty([{ ...keys[0], kid: 7, exp: "1900000000", revoked: "false" }, keys[1]])],
  ["null for what is absent", pretty([keys[0], { ...keys[1], kid: null, exp: null }])],
  [
    "padded base64 and a leading zero",
    pretty([
      { ...keys[0], n: padded(keys[0].n, [0]) },
      { ...keys[1], x: padded(keys[1].x) },
    ]),
  ],
])("a key file with %s gives the same keys", async (_, text) => {
  expect(await parseKeyFile(text, "keys.json")).toEqual(keys);
});

test.each([
  [rsa.export({ format: "pem", type: "spki" }), "Line 1: it is PEM"],
  [JSON.stringify(keys[1]), "Line 1: keys must be a list"],
  [pretty(keys).replace('"RSA",', '"RSA"'), /Line [45]: it is not JSON/],
  [pretty(keys).replace("1900000000", '"soon"'), "Line 8: keys[0].exp must be seconds"],
  [pretty([keys[0], { ...keys[1], y: undefined }]), "Line 11: keys[1] is not a valid EC key"],
  [pretty([ec.privateKey.export({ format: "jwk" })]), "Line 3: keys[0] is secret"],
])("a faulty key file is refused with its line and cause, and is not quoted (%#)", async (text, cause) => {
  const error = await parseKeyFile(text, "keys.json").catch((error) => error);
  expect(error.message).toMatch(cause);
  expect(error.message).toMatch(/^keys\.json /);
  expect(error.message).not.toMatch(/[\w-]{20}/);
});

test("a set in the configuration, where every value is text, gives the same keys", () => {
  const quoted = { ...keys[0], exp: "1900000000", revoked: "false", ext: "true" };
  expect(publicKeySet.parse({ keys: [quoted] }).keys).toEqual([{ ...keys[0], ext: true }]);
});

test("a published set is not spoiled by keys that are incomplete", () => {
  expect(usableKeys({ keys: [{ kid: "no kty" }, null, { kty: "EC", crv: "P-256" }, ...keys] })).toEqual(keys);
});

test("a key that says it is for something else signs and verifies nothing", () => {
  const marks = [{}, { alg: "PS512", key_ops: ["verify"] }, { use: "enc" }, { alg: "RS256" }, { key_ops: ["encrypt"] }];
  expect(marks.map((mark) => findAlgorithm({ ...keys[0], ...mark }))).toEqual(["PS512", "PS512", ...Array(3)]);
});

test("a private key in padded base64 has its usual thumbprint", async () => {
  const jwk = await generateSigningJwk();
  const { thumbprint } = await importSigningKey({ ...jwk, x: padded(jwk.x), d: padded(jwk.d) });
  expect(thumbprint).toBe(await calculateJwkThumbprint(jwk));
});
