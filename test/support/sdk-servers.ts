/** The same small agent on Legate and on the official SDK. A message's text picks what it does. */
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryPushNotificationStore,
  InMemoryTaskStore,
} from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import express from "express";
import { agent, skill } from "legate";
import { serve } from "legate/server";
import { createIssuer } from "./issuer.js";

export const BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"] as const;
export const WORDS = ["one ", "two ", "three ", "four ", "five"];
export const LARGE = { rows: Array.from({ length: 60_000 }, (_, index) => `row number ${index}`) };

async function* words() {
  for (const word of WORDS) yield sleep(15, word);
}

const helper = agent({
  name: "Helper",
  description: "Does what the tests ask",
  version: "1.0.0",
  defaultSkill: "work",
  skills: {
    greet: skill({ description: "Replies", effect: "read", reply: () => "hello" }),
    work: skill({
      description: "Works",
      effect: "read",
      async run(text, task) {
        if (text === "data") return { sum: 3 };
        if (text === "large") return LARGE;
        if (text === "ask") return `Hello ${await task.ask("name", "Your name?")}`;
        if (text === "reject") return task.reject("Not today");
        if (text === "count") return void (await task.stream("words", words));
        if (text === "hang") return task.sleep("long", 600_000);
        return `echo ${text}`;
      },
    }),
  },
});

export async function startLegate(config = {}) {
  const folder = mkdtempSync(join(tmpdir(), "legate-"));
  const issuer = await createIssuer();
  const auth = { issuers: [issuer.config], ...config.auth };
  const store = `sqlite:${join(folder, "legate.db")}`;
  const settings = { listen: 0, grpc: 0, store, log: { level: "silent" }, ...config, auth };
  let server = await serve(helper, settings);
  return {
    url: server.url,
    issuer,
    token: await issuer.token(),
    async restart() {
      await server.close();
      server = await serve(helper, { ...settings, listen: new URL(server.url).host, grpc: server.grpcAddress });
    },
    async close() {
      await server.close();
      rmSync(folder, { recursive: true });
    },
  };
}

function executor() {
  const contexts = new Map();
  const status = (taskId, state, text?) => {
    const message = text && { messageId: crypto.randomUUID(), role: "ROLE_AGENT", parts: [{ text }] };
    const update = { taskId, contextId: contexts.get(taskId), status: { state: `TASK_STATE_${state}`, message } };
    return AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(update));
  };
  return {
    async execute({ taskId, contextId, userMessage, task }, bus) {
      const text = userMessage.parts[0].content.value;
      const emit = (part, append = false) => {
        const update = { taskId, contextId, append, artifact: { artifactId: "result", parts: [part] } };
        bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
      };
      if (userMessage.metadata?.skillId === "greet") {
        const reply = { messageId: "reply", role: "ROLE_AGENT", parts: [{ text: "hello" }] };
        return bus.publish(AgentEvent.message(Message.fromJSON(reply)));
      }
      contexts.set(taskId, contextId);
      bus.publish(
        AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })),
      );
      if (text === "ask") return bus.publish(status(taskId, "INPUT_REQUIRED", "Your name?"));
      if (text === "reject") return bus.publish(status(taskId, "REJECTED", "Not today"));
      if (text === "hang") return new Promise(() => {});
      if (text === "count") for await (const word of words()) emit({ text: word }, word !== WORDS[0]);
      else if (text === "data" || text === "large") emit({ data: text === "data" ? { sum: 3 } : LARGE });
      else emit({ text: task ? `Hello ${text}` : `echo ${text}` });
      bus.publish(status(taskId, "COMPLETED"));
    },
    cancelTask: async (taskId, bus) => bus.publish(status(taskId, "CANCELED")),
  };
}

export async function startOfficial() {
  const app = express();
  const http = app.listen(0, "127.0.0.1");
  await once(http, "listening");
  const url = `http://127.0.0.1:${http.address().port}`;
  const card = AgentCard.fromJSON({
    name: "Helper",
    description: "Does what the tests ask",
    version: "1.0.0",
    capabilities: { streaming: true, pushNotifications: true, extendedAgentCard: true },
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
    supportedInterfaces: BINDINGS.map((protocolBinding) => ({
      url: protocolBinding === "JSONRPC" ? `${url}/rpc` : url,
      protocolBinding,
      protocolVersion: "1.0",
    })),
  });
  const requestHandler = new DefaultRequestHandler(
    card,
    new InMemoryTaskStore(),
    executor(),
    undefined,
    new InMemoryPushNotificationStore(),
    { send: async () => {} },
    async () => card,
  );
  const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }));
  app.use("/rpc", jsonRpcHandler(options)).use(restHandler(options));

  const grpc = new Server();
  grpc.addService(A2AService, grpcService(options));
  const port = await promisify(grpc.bindAsync).call(grpc, "127.0.0.1:0", ServerCredentials.createInsecure());
  card.supportedInterfaces[2].url = `127.0.0.1:${port}`;
  return {
    url,
    token: undefined,
    async close() {
      grpc.forceShutdown();
      http.close().closeAllConnections();
    },
  };
}
