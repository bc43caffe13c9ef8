// The peer: @a2a-js/sdk on express and gRPC, with no authentication. Like Legate, it loads only what it serves.
import { once } from "node:events";
import { parseArgs, promisify } from "node:util";
import { AgentCard } from "@a2a-js/sdk";
import { DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { executor } from "./peer-executor.js";

const { values } = parseArgs({
  options: { sqlite: { type: "string" }, postgres: { type: "string" }, grpc: { type: "boolean" } },
});

async function sqliteDialect({ SqliteDialect }) {
  const { default: Database } = await import("better-sqlite3");
  const database = new Database(values.sqlite);
  database.pragma("journal_mode = WAL");
  database.pragma("synchronous = FULL");
  return new SqliteDialect({ database });
}

async function postgresDialect({ PostgresDialect }) {
  const { default: pg } = await import("pg");
  return new PostgresDialect({ pool: new pg.Pool({ connectionString: values.postgres }) });
}

async function durableStore() {
  const kysely = await import("kysely");
  const { DatabaseTaskStore } = await import("@a2a-js/sdk/server/database");
  const dialect = await (values.postgres ? postgresDialect : sqliteDialect)(kysely);
  return new DatabaseTaskStore(new kysely.Kysely({ dialect }));
}

async function listenGrpc(options) {
  const { Server, ServerCredentials } = await import("@grpc/grpc-js");
  const { A2AService, grpcService } = await import("@a2a-js/sdk/server/grpc");
  const server = new Server();
  server.addService(A2AService, grpcService(options));
  return promisify(server.bindAsync).call(server, "127.0.0.1:0", ServerCredentials.createInsecure());
}

const card = AgentCard.fromJSON({
  name: "Benchmark",
  version: "1.0.0",
  capabilities: { streaming: true },
  supportedInterfaces: ["JSONRPC", "HTTP+JSON", "GRPC"].map((protocolBinding) => ({
    url: "http://127.0.0.1",
    protocolBinding,
    protocolVersion: "1.0",
  })),
});
const store = values.sqlite || values.postgres ? await durableStore() : new InMemoryTaskStore();
const options = {
  requestHandler: new DefaultRequestHandler(card, store, executor),
  userBuilder: UserBuilder.noAuthentication,
};

const http = express().use("/rpc", jsonRpcHandler(options)).use(restHandler(options)).listen(0, "127.0.0.1");
// A connection may wait longer than Node's five seconds for the others to finish their warm-up.
http.keepAliveTimeout = 0;
await once(http, "listening");
const grpc = values.grpc ? `, gRPC on 127.0.0.1:${await listenGrpc(options)}` : "";
console.log(`Listening on http://127.0.0.1:${http.address().port}${grpc}`);
