// The ways that users reach a server. Each has the methods and traits that cases ask for in `needs`.
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { connect } from "legate/client";
import { onServer } from "../servers/index.js";
import { tokenFor } from "../servers/issuer.js";
import { COMMAND, legate } from "../servers/legate.js";
import { upstream } from "../servers/peer.js";

const TOKEN = await tokenFor({ user: "surveyor", tenant: "survey" });
const AGENT = join(import.meta.dirname, "agent.js");
// One caller makes all the load, which its default rate would refuse.
const UNMETERED = { quotas: { caller: { rate: "none" } } };

const urlOf = ({ port }) => `http://127.0.0.1:${port}`;
const bearing = (token = TOKEN) => ({ authorization: `Bearer ${token}` });

/** Gives `use` Legate's client as an interface, and closes it afterwards. */
async function withClient(url, options, use) {
  const client = await connect(url, { maxBytes: 64e6, retries: 0, ...options });
  const via = {
    repeats: true,
    authenticates: true,
    journals: true,
    answers: true,
    send: (parts, { token, contextId } = {}) =>
      client.send(parts, { contextId, headers: bearing(token), onQuestion: () => "This one" }),
    stream: (parts) => client.stream(parts, { headers: bearing() }).result(),
    async list(token) {
      let count = 0;
      for await (const _task of client.list({ pageSize: 100 }, { headers: bearing(token) })) count++;
      return count;
    },
  };
  try {
    return await use({ ...via, direct: via });
  } finally {
    await client.close();
  }
}

/** Makes a client's interface into another, which keeps the client as `direct` to set a case up with. */
const onLegate =
  ({ binding = "JSONRPC", wrap = (via) => via }) =>
  (onStore, use) =>
    onServer(onStore({ agent: AGENT, grpc: binding === "GRPC", config: UNMETERED }), (server) =>
      withClient(urlOf(server), { bindings: [binding] }, (via) => use({ direct: via, ...wrap(via, urlOf(server)) })),
    );

const overTls = (onStore, use) => (options) => {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(options.directory, name));
  const request = "req -x509 -nodes -newkey rsa:2048 -subj /CN=survey -addext subjectAltName=IP:127.0.0.1".split(" ");
  execFileSync("openssl", [...request, "-out", cert, "-keyout", key], { stdio: "ignore" });
  return onServer(onStore({ agent: AGENT, config: { ...UNMETERED, tls: { cert, key } } }), ({ port }) =>
    withClient(`https://127.0.0.1:${port}`, { tls: { ca: readFileSync(cert, "utf8") } }, use),
  )(options);
};

const throughGateway = (onStore, use) =>
  onServer(legate({ agent: AGENT, config: UNMETERED }), (agent, options) => {
    const peers = {
      survey: { url: urlOf(agent), effect: "write", unsigned: true, auth: { bearer: TOKEN }, maxBytes: "64MB" },
    };
    const config = { ...UNMETERED, peers, gateway: { survey: { scopes: ["bench.run"] } } };
    return onServer(onStore({ agent: null, config }), (gateway) => withClient(urlOf(gateway), {}, use))(options);
  });

function commandLine(_via, url) {
  async function run([name, ...args], { token = TOKEN, input } = {}) {
    const env = { ...process.env, LEGATE_TOKEN: token };
    const running = promisify(execFile)(process.execPath, [COMMAND, name, url, ...args], { env, maxBuffer: 64e6 });
    running.child.stdin.end(input);
    return (await running).stdout;
  }
  async function send([{ text }, ...rest]) {
    const data = rest.flatMap((part) => ["--data", JSON.stringify(part.data)]);
    return { text: (await run(["send", "-", ...data], { input: text })).replace(/\n$/, "") };
  }
  const list = async (token) => (await run(["list", "--limit", "1000000"], { token })).split("\n").length - 1;
  return { journals: true, send, stream: send, list };
}

function consoleApi(_via, url) {
  const get = async (path, token) => (await fetch(`${url}/_legate${path}`, { headers: bearing(token) })).json();
  return {
    timeline: async (id) => (await get(`/tasks/${id}?payloads=true`)).timeline,
    async list(token) {
      let [count, pageToken] = [0, ""];
      do {
        const page = await get(`/tasks?pageSize=100&pageToken=${pageToken}`, token);
        count += page.tasks.length;
        pageToken = page.nextPageToken;
      } while (pageToken);
      return count;
    },
  };
}

/** By name, a function that takes a way to start Legate on a store and what to do with the interface. */
export const interfaces = {
  "JSON-RPC": onLegate({}),
  REST: onLegate({ binding: "HTTP+JSON" }),
  gRPC: onLegate({ binding: "GRPC" }),
  TLS: overTls,
  Gateway: throughGateway,
  Command: onLegate({ wrap: commandLine }),
  Console: onLegate({ wrap: consoleApi }),
  Peer: (_onStore, use) =>
    onServer(upstream, (server) => withClient(urlOf(server), {}, ({ send }) => use({ repeats: true, send }))),
};
