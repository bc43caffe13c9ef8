import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiKey, bearer, dpop, fetchCard, signedRequests } from "legate/client";
import { beforeAll, describe, expect, test } from "vitest";
import { generateApiKey, hashApiKey } from "../../src/gate/identity/api-keys.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import { createAuthority } from "../support/authority.js";
import { open } from "../support/mock-agent.js";
import { BINDINGS, startLegate } from "../support/sdk-servers.js";

const authority = await createAuthority();
const { ca } = authority;
const secret = generateApiKey();
const jwk = await generateSigningJwk();
const key = await importSigningKey(jwk);

let server;
let signedOnly;
beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), "legate-"));
  const contents = { ...(await authority.issue({ type: "ip", value: "127.0.0.1" })), clientCa: ca };
  const tls = Object.fromEntries(Object.keys(contents).map((name) => [name, join(folder, name)]));
  for (const [name, text] of Object.entries(contents)) writeFileSync(tls[name], text);
  const auth = { apiKeys: [{ hash: hashApiKey(secret), agent: "a" }], certificates: [{ id: "caller.test" }] };
  server = await startLegate({ tls, auth });
  signedOnly = await startLegate({ auth: { signatures: { keys: { keys: [key.publicJwk] } } } });
  return async () => {
    await Promise.all([server.close(), signedOnly.close()]);
    rmSync(folder, { recursive: true });
  };
});

describe.each(BINDINGS)("over %s", (binding) => {
  const bindings = [binding];
  const refused = { code: "UNAUTHENTICATED", delivery: "refused" };
  const send = async (options, { url } = server) => {
    const client = await open(url, { bindings, tls: { ca }, ...options });
    const { task } = await client.stream("hi").result();
    return (await client.get(task.id, { historyLength: 0 })).status.state;
  };
  const passes = async (options, target?) => expect(await send(options, target)).toBe("TASK_STATE_COMPLETED");

  test("an API key or a bearer token is accepted, and nothing is refused", async () => {
    await passes({ credentials: apiKey(secret) });
    await passes({ credentials: bearer(() => server.issuer.token()) });
    await expect(send({})).rejects.toMatchObject(refused);
  });

  test("a client certificate is presented", async () => {
    await passes({ tls: { ca, ...(await authority.issue({ type: "dns", value: "caller.test" })) } });
  });

  test("a bound token comes with its proof", async () => {
    const token = await server.issuer.token({ cnf: { jkt: key.thumbprint } });
    await passes({ credentials: dpop(token, jwk) });
    await expect(send({ token })).rejects.toMatchObject(refused);
  });

  test("requests are signed", async () => {
    await passes({ token: signedOnly.token, credentials: signedRequests(jwk) }, signedOnly);
    await expect(send({ token: signedOnly.token }, signedOnly)).rejects.toMatchObject(refused);
  });

  test("a certificate from another authority, or for another name, is refused", async () => {
    const { json: card } = await fetchCard(server.url, { tls: { ca } });
    const bad = { code: "BAD_CERTIFICATE", delivery: "unsent" };
    await expect(send({ tls: {} })).rejects.toMatchObject(bad);
    await expect(send({ tls: {}, card })).rejects.toMatchObject(bad);
    const rename = (text) => text.replaceAll("127.0.0.1", "localhost");
    await expect(
      send({ card: JSON.parse(rename(JSON.stringify(card))) }, { url: rename(server.url) }),
    ).rejects.toMatchObject(bad);
  });
});
