// The least A2A agent that streams tokens, for a gateway to relay. The peer is too slow to keep a gateway busy.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { tokens } from "./tokens.js";

async function stream({ id, params }, response) {
  const send = (result) => response.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
  const [taskId, contextId] = [randomUUID(), randomUUID()];
  const answer = params.message.parts[0].data;
  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ task: { id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } } });
  let sent = 0;
  for await (const text of tokens(answer)) {
    if (response.destroyed) return;
    const artifact = { artifactId: "answer", parts: [{ text }] };
    send({ artifactUpdate: { taskId, contextId, artifact, append: sent > 0, lastChunk: ++sent === answer.count } });
  }
  send({ statusUpdate: { taskId, contextId, status: { state: "TASK_STATE_COMPLETED" } } });
  response.end();
}

const card = () => ({
  name: "Benchmark",
  version: "1.0.0",
  capabilities: { streaming: true },
  supportedInterfaces: [{ url: `${url}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
});

const server = createServer(async (request, response) => {
  const reply = (body) => response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  if (request.method === "GET") return reply(card());
  const call = await json(request);
  if (call.method === "SendStreamingMessage") return stream(call, response);
  reply({ jsonrpc: "2.0", id: call.id, error: { code: -32004, message: "This agent only streams" } });
});
// A busy gateway may reuse a connection just as Node closes it for being idle.
server.keepAliveTimeout = 0;
await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
const url = `http://127.0.0.1:${server.address().port}`;
console.log(`Listening on ${url}`);
