import { generateKeyPairSync, hash, randomUUID, sign } from "node:crypto";
import { httpRequest } from "../load/http.js";
import { httpLoad, sendRpc, withHttp } from "../load/http-calls.js";
import { closedLoop } from "../load/loop.js";
import { answerTo, sendParams, wrong } from "../load/message.js";
import { LEGATE, MEMORY, onServer } from "../servers/index.js";
import { ISSUER } from "../servers/issuer.js";
import { legate } from "../servers/legate.js";
import { peer } from "../servers/peer.js";

const { publicKey, privateKey } = generateKeyPairSync("ed25519");
const keys = { keys: [{ ...publicKey.export({ format: "jwk" }), kid: "bench" }] };
const auth = { issuers: [{ ...ISSUER, jwks: "jwks.json" }], signatures: { required: true, keys } };

/** Requests to sign ahead for each second of load. Signing is the caller's work, and would take the server's cores. */
const SIGNED_AHEAD = 10_000;

function signedSend({ port, callers }, index) {
  const messageId = randomUUID();
  const body = `{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":${sendParams(messageId)}}`;
  const digest = `sha-256=:${hash("sha256", body, "base64")}:`;
  const created = Math.floor(Date.now() / 1000);
  const input = `("@method" "@authority" "@path" "content-digest");created=${created};keyid="bench";alg="ed25519";expires=${created + 300};nonce="${randomUUID()}";tag="web-bot-auth"`;
  const base = `"@method": POST\n"@authority": 127.0.0.1:${port}\n"@path": /rpc\n"content-digest": ${digest}\n"@signature-params": ${input}`;
  const signature = `sig1=:${sign(null, Buffer.from(base), privateKey).toString("base64")}:`;
  const headers = {
    ...callers[index % callers.length],
    "content-digest": digest,
    "signature-input": `sig1=${input}`,
    signature,
  };
  return { messageId, request: httpRequest("/rpc", headers, body) };
}

function signedLoad(server, options) {
  const length = Math.ceil((options.seconds + options.warmup) * SIGNED_AHEAD);
  const ready = Array.from({ length }, (_, index) => signedSend(server, index));
  let late = 0;
  async function send(connection) {
    const { messageId, request } = ready.pop() ?? signedSend(server, late++);
    const body = await connection.send(request);
    if (JSON.parse(body).result?.task.artifacts?.[0].parts[0].text !== answerTo(messageId)) throw wrong(body);
  }
  return withHttp(server, 64, (connections) =>
    closedLoop(
      connections.map((connection) => () => send(connection)),
      options,
    ),
  );
}

export const subjects = {
  [LEGATE]: onServer(legate({ config: { auth } }), signedLoad),
  [MEMORY]: onServer(peer({}), httpLoad(64, sendRpc)),
};

export const targets = [{ work: "Signed sends a second", figure: "rate", against: MEMORY, atLeast: 1 }];
