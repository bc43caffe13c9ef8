// The peer with push notifications on: its default sender, which neither signs, stores nor retries a delivery.
import { once } from "node:events";
import { AgentCard } from "@a2a-js/sdk";
import { DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { executor } from "./peer-executor.js";

// The sender reports each delivery, which is not the work to be measured.
console.info = () => {};

const card = AgentCard.fromJSON({
  name: "Benchmark",
  version: "1.0.0",
  capabilities: { pushNotifications: true },
  supportedInterfaces: [{ url: "http://127.0.0.1", protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
});
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
const handler = jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication });
const http = express().use("/rpc", handler).listen(0, "127.0.0.1");
await once(http, "listening");
console.log(`Listening on http://127.0.0.1:${http.address().port}`);
