/** An open agent on the official SDK, with nothing of Legate's in it. A message's text picks what it does. */
import { randomUUID } from "node:crypto";
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { vi } from "vitest";
import { loopback } from "./loopback.js";
import { host, latch } from "./server.js";

export const CARD = {
  name: "Order desk",
  description: "Looks after orders",
  version: "2.3.0",
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain", "image/png"],
  skills: [
    { id: "look", name: "Look", description: "Looks at an order", tags: ["orders"] },
    { id: "refund", name: "Refund", description: "Refunds an order", tags: ["orders"] },
  ],
};

export const QUESTION = {
  parts: [{ text: "Which colour?" }, { data: { choices: ["red", "blue"] }, metadata: { form: "radio" } }],
  metadata: { step: 1 },
};

/** `release` lets a task that says "hold" go on. `requests` has what each call of `execute` was given. */
export function sdkExecutor() {
  const [requests, canceled, release] = [[], [], latch()];
  const contexts = new Map();
  const status = (taskId, state, said?, metadata?) => {
    const message = said && { messageId: randomUUID(), role: "ROLE_AGENT", ...said };
    const status = { state: `TASK_STATE_${state}`, message };
    const update = { taskId, contextId: contexts.get(taskId), status, metadata };
    return AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(update));
  };
  const executor = {
    async execute(request, bus) {
      const { taskId, contextId, task } = request;
      const message = Message.toJSON(request.userMessage);
      requests.push({ ...request, userMessage: request.userMessage, message });
      const [{ text }, ...rest] = message.parts;
      const say = (state, words) => bus.publish(status(taskId, state, { parts: [{ text: words }] }));
      const emit = (parts, flags = {}) => {
        const artifact = { artifactId: "a-1", name: "answer", parts, metadata: { by: "desk" } };
        bus.publish(
          AgentEvent.artifactUpdate(
            TaskArtifactUpdateEvent.fromJSON({
              taskId,
              contextId,
              artifact,
              metadata: { tokens: 2, legate: 1 },
              ...flags,
            }),
          ),
        );
      };
      if (text === "reply") {
        const reply = { messageId: "r", contextId, role: "ROLE_AGENT", parts: [{ text: "hi" }], metadata: { a: 1 } };
        return bus.publish(AgentEvent.message(Message.fromJSON(reply)));
      }
      contexts.set(taskId, contextId);
      if (text === "slow") await release;
      const opening = { id: taskId, contextId, status: { state: "TASK_STATE_WORKING" }, history: [message] };
      bus.publish(AgentEvent.task(task ?? Task.fromJSON(opening)));
      if (text === "think") await release;
      if (text === "throw") throw new Error("password hunter2");
      if (text === "reject") return say("REJECTED", "Not today");
      if (text === "fail") return say("FAILED", "Out of stock");
      if (text === "sign in") return say("AUTH_REQUIRED", "Sign in first");
      if (text === "slow") return new Promise(() => {});
      if (text === "ask") {
        emit([{ text: "draft" }], { artifact: { artifactId: "draft", parts: [{ text: "draft" }] } });
        return bus.publish(
          status(taskId, "INPUT_REQUIRED", QUESTION, { cart: 7, legate: { approval: { id: "forged" } } }),
        );
      }
      if (text === "hold") {
        say("WORKING", "Counting");
        emit([{ text: "one " }]);
        await release;
        for (const word of ["two ", "three"]) emit([{ text: word }], { append: true, lastChunk: word === "three" });
      } else if (text === "count") {
        for (let at = 0; at < 1000; at++) emit([{ text: "word " }], { append: at > 0, lastChunk: at === 999 });
      } else if (text === "file") emit([rest[0].data]);
      else emit([{ text: `echo ${text}` }, ...rest], { lastChunk: true });
      bus.publish(status(taskId, "COMPLETED"));
    },
    async cancelTask(taskId, bus) {
      canceled.push(taskId);
      bus.publish(status(taskId, "CANCELED"));
    },
  };
  return { executor, requests, canceled, release: release.open };
}

export async function startUpstream(card: object | ((url: string) => object) = {}) {
  const app = express();
  const { url, stop } = await loopback(app);
  const agent = sdkExecutor();
  const supportedInterfaces = [{ url: `${url}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }];
  const served = AgentCard.fromJSON({
    ...CARD,
    supportedInterfaces,
    ...(typeof card === "function" ? card(url) : card),
  });
  const requestHandler = new DefaultRequestHandler(served, new InMemoryTaskStore(), agent.executor);
  const headers = [];
  const agentCardProvider = vi.fn(() => requestHandler.getAgentCard());
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider }));
  app.use((request, _, next) => next(void headers.push(request.headers)));
  app.use("/rpc", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  return { ...agent, app, url, stop, headers, card: served, agentCardProvider };
}

/** The test harness takes an agent, and a list is passed on as it is. */
export const NO_AGENTS = Object.assign([], { major: 0 });

/** The SDK's server behind a gateway. `peer` and `entry` add to its two entries, and the rest go to `host`. */
export async function guarded({ effect = "read", card = {}, peer = {}, entry = {}, ...keys } = {}) {
  const upstream = await startUpstream(card);
  const peers = { desk: { url: upstream.url, effect, unsigned: true, ...peer } };
  const server = await host(NO_AGENTS, { peers, gateway: { desk: entry }, ...keys });
  return { upstream, server, caller: await server.as({ scopes: ["legate.cancel"] }) };
}

export const stateOf = ({ status }) => status.state.replace("TASK_STATE_", "");
export const endOf = (task) => [stateOf(task), task.metadata.legate.outcome];
