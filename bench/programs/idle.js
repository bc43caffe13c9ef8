// A JSON-RPC agent that checks nothing and keeps only recent tasks, so that a client never waits for it.
import { createServer } from "node:http";
import { summary } from "./work.js";

const KEPT = 4096;
const tasks = [];
let count = 0;

function send({ message }) {
  const [id, contextId] = [String(count++), crypto.randomUUID()];
  const parts = [{ text: summary(message.parts[0].text, message.parts[1].data) }];
  const status = { state: "TASK_STATE_COMPLETED", timestamp: new Date().toISOString() };
  tasks[id % KEPT] = { id, contextId, status, artifacts: [{ artifactId: "result", parts }], history: [message] };
  return { task: tasks[id % KEPT] };
}

const card = (url) => ({
  name: "Idle",
  description: "Answers at once",
  version: "1.0.0",
  supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: {},
  defaultInputModes: ["text/plain", "application/json"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "explain", name: "Explain", description: "Explains an order", tags: ["orders"] }],
});

function answer(request, body) {
  if (request.method === "GET") return card(`http://${request.headers.host}/rpc`);
  const { id, method, params } = JSON.parse(body);
  return { jsonrpc: "2.0", id, result: method === "SendMessage" ? send(params) : tasks[params.id % KEPT] };
}

const server = createServer((request, response) => {
  let body = "";
  request.setEncoding("utf8").on("data", (text) => (body += text));
  request.on("end", () =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(answer(request, body))),
  );
}).listen(0, "127.0.0.1", () => console.log(`Serving on http://127.0.0.1:${server.address().port}`));
