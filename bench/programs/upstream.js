// The peer in memory, with a card that a gateway can read.
import { once } from "node:events";
import { AgentCard } from "@a2a-js/sdk";
import { DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { executor } from "./peer-executor.js";

const app = express();
const http = app.listen(0, "127.0.0.1");
await once(http, "listening");
const url = `http://127.0.0.1:${http.address().port}`;

const card = AgentCard.fromJSON({
  name: "Benchmark",
  version: "1.0.0",
  capabilities: { streaming: true },
  supportedInterfaces: [{ url: `${url}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
});
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
app.use(
  "/rpc",
  express.json({ limit: "32mb" }),
  jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }),
);
app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
console.log(`Listening on ${url}`);
