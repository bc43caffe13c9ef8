// The ways that users reach a server. Each has the methods and traits that cases ask for in `needs`, and as `direct`
// Legate's client, to set a case up with.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onServer } from "../../servers/index.js";
import { legate } from "../../servers/legate.js";
import { upstream } from "../../servers/peer.js";
import { BUDGET } from "../cases/calls.js";
import { asking } from "../cases/helpers.js";
import { operatorApi } from "./api.js";
import { chat } from "./chat.js";
import { withClient } from "./client.js";
import { checkTasks, commandLine } from "./command.js";
import { withMcp } from "./mcp.js";
import { RECEIVER_URL } from "./receiver.js";
import { TOKEN } from "./token.js";

// One caller makes all the load, which its default rate would refuse.
const UNMETERED = { quotas: { caller: { rate: "none" } } };
const CONFIG = {
  quotas: { ...UNMETERED.quotas, agents: { spender: { tokens: BUDGET } } },
  approvals: { clients: ["console"] },
  policy: { rules: [{ name: "large", when: 'call == "large"', verdict: "review", approvers: 2 }] },
  mcp: { endpoint: true },
  egress: { allow: [RECEIVER_URL] },
};

const urlOf = ({ port }) => `http://127.0.0.1:${port}`;

/** The processor time that the server has used, in milliseconds. */
async function cpuTime(client) {
  const { user, system } = (await client.send(asking("cpu"))).data;
  return (user + system) / 1000;
}

/** Starts Legate, and has `open` make the interface. */
const onLegate =
  (open, clientOptions = { bindings: ["JSONRPC"] }) =>
  ({ onStore, agent }, use) => {
    const start = onStore({ agent, grpc: clientOptions.bindings.includes("GRPC"), config: CONFIG });
    return onServer(start, (server) =>
      withClient(urlOf(server), clientOptions, (client) => {
        const url = urlOf(server);
        const direct = { ...client, ...operatorApi(url) };
        const check = () => checkTasks(agent, server.configFile);
        return open({ url, client, direct, check }, (via) => use({ ...via, direct, cpuTime: () => cpuTime(client) }));
      }),
    );
  };

const onBinding = (clientOptions, changes) =>
  onLegate(({ client }, use) => use({ ...client, budgets: true, showsApprovals: true, ...changes }), clientOptions);

const overTls =
  ({ onStore, agent }, use) =>
  (options) => {
    const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(options.directory, name));
    const request = "req -x509 -nodes -newkey rsa:2048 -subj /CN=survey -addext subjectAltName=IP:127.0.0.1".split(" ");
    execFileSync("openssl", [...request, "-out", cert, "-keyout", key], { stdio: "ignore" });
    return onServer(onStore({ agent, config: { ...CONFIG, tls: { cert, key } } }), ({ port }) =>
      withClient(`https://127.0.0.1:${port}`, { tls: { ca: readFileSync(cert, "utf8") } }, (client) =>
        use({ ...client, cpuTime: () => cpuTime(client) }),
      ),
    )(options);
  };

const throughGateway = ({ onStore, agent }, use) =>
  onServer(legate({ agent, config: CONFIG }), (guarded, options) => {
    const peers = {
      survey: { url: urlOf(guarded), effect: "write", unsigned: true, auth: { bearer: TOKEN }, maxBytes: "64MB" },
    };
    const config = { ...UNMETERED, peers, gateway: { survey: { scopes: ["bench.run"] } } };
    // The gateway passes on no message to a working task.
    const open = (gateway) => withClient(urlOf(gateway), {}, (client) => use({ ...client, followUp: undefined }));
    return onServer(onStore({ agent: null, config }), open)(options);
  });

const byDelegation = ({ onStore, agent }, use) =>
  onServer(
    onStore({ agent: [join(import.meta.dirname, "../agents/delegating.js"), agent], config: CONFIG }),
    (server) =>
      withClient(`${urlOf(server)}/agents/Survey`, {}, (direct) =>
        withClient(`${urlOf(server)}/agents/Front`, {}, ({ send }) =>
          use({ send, repeats: true, journals: true, answers: true, delegates: true, cpuTime: () => cpuTime(direct) }),
        ),
      ),
  );

/** By name, a function that takes a way to start Legate on a store, an agent's file, and what to do with the interface. */
export const interfaces = {
  "JSON-RPC": onLegate(({ direct, check }, use) => use({ ...direct, budgets: true, showsApprovals: true, check })),
  REST: onBinding({ bindings: ["HTTP+JSON"] }),
  gRPC: onBinding({ bindings: ["GRPC"] }),
  0.3: onBinding({ bindings: ["JSONRPC"], protocols: ["0.3"] }, { list: undefined }),
  TLS: overTls,
  Gateway: throughGateway,
  Delegation: byDelegation,
  useChat: onLegate(({ url }, use) => use(chat(url))),
  MCP: onLegate(({ url }, use) => withMcp(url, use)),
  Command: onLegate(({ url }, use) => use(commandLine(url))),
  Console: onLegate(({ direct }, use) =>
    use({ list: async (token) => (await direct.api.list("tasks", "/tasks?pageSize=100", token)).length }),
  ),
  Peer: (_legate, use) =>
    onServer(upstream, (server) =>
      withClient(urlOf(server), {}, ({ send }) => use({ repeats: true, takesLarge: true, takesParts: true, send })),
    ),
};
