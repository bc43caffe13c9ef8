import { randomUUID } from "node:crypto";
import { ClientFactory, JsonRpcTransportFactory } from "a2a-js-0.3/client";
import { DefaultRequestHandler, InMemoryTaskStore } from "a2a-js-0.3/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "a2a-js-0.3/server/express";
import express from "express";
import { skill } from "legate";
import { z } from "zod";
import { loopback } from "./loopback.js";
import { agentOf, host, latch } from "./server.js";

export const BOTH = ["1.0", "0.3"];
export const WORDS = ["one ", "two ", "three"];

/** A 0.3 message with one text part. */
export const said = (text, { skill = undefined, ...fields } = {}) => ({
  kind: "message",
  messageId: randomUUID(),
  role: "user",
  parts: [{ kind: "text", text }],
  ...(skill && { metadata: { skillId: skill } }),
  ...fields,
});

/** A 0.3 event in a word, with a `!` if it is final. */
export const wordFor = ({ kind, status, artifact, final }) =>
  kind === "status-update" ? status.state + (final ? "!" : "") : (artifact?.parts[0].text ?? kind);

/** The official 0.3 client, which finds the agent by its card. */
export function olderClient(url, token) {
  const fetchImpl = (input, init) =>
    fetch(input, { ...init, headers: { ...init?.headers, ...(token && { authorization: `Bearer ${token}` }) } });
  return new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] }).createFromUrl(url);
}

/** Legate, which serves both versions by default. Its `hold` skill runs until `release` is opened. */
export async function legate({ extensions = [], ...keys } = {}) {
  const release = latch();
  const runs = [];
  const read = (run, more = {}) => skill({ description: "Under test", effect: "read", run, ...more });
  const skills = {
    echo: read((text) => {
      runs.push(text);
      return `echo ${text}`;
    }),
    count: read(async (_text, task) => {
      await task.stream("words", async function* () {
        yield* WORDS;
      });
    }),
    ask: read(async (_text, task) => `Hello ${await task.ask("name", "Your name?")}`),
    hold: read(() => release.then(() => "released")),
    double: read((numbers) => numbers.map((number) => number * 2), { input: z.array(z.number()) }),
    upper: read(
      async (_text, { files: [file] }) =>
        new File(
          [
            Buffer.from(await file.bytes())
              .toString()
              .toUpperCase(),
          ],
          file.filename,
          { type: file.mediaType },
        ),
    ),
    greet: skill({ description: "Greets", effect: "read", reply: () => "hello" }),
    secret: read(() => "secret", { private: true, scopes: ["secrets"] }),
  };
  const server = await host(agentOf(skills, { defaultSkill: "echo", extensions }), keys);
  const token = await server.issuer.token();
  return {
    server,
    release,
    runs,
    token,
    older: async (claims = {}) => olderClient(server.url, await server.issuer.token(claims)),
    /** One JSON-RPC request with no version. */
    rpc: (method, params, headers = {}) =>
      fetch(`${server.url}/rpc`, {
        method: "POST",
        headers: { "content-type": "application/json", authorization: `Bearer ${token}`, ...headers },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
      }),
  };
}

/** An open agent on the official 0.3 SDK. The text of a task's first message picks what it does. */
export async function olderServer(overrides = {}) {
  const release = latch();
  const received = [];
  const canceled = [];
  const contexts = new Map();
  const status = (taskId, state, message?) => ({
    kind: "status-update",
    taskId,
    contextId: contexts.get(taskId),
    status: { state, message },
    final: state !== "working",
  });
  const executor = {
    async execute({ taskId, contextId, task, userMessage }, bus) {
      received.push(userMessage);
      contexts.set(taskId, contextId);
      const { text } = userMessage.parts[0];
      const reply = (words) => said(words, { role: "agent", contextId });
      const emit = (parts, more = {}) =>
        bus.publish({ kind: "artifact-update", taskId, contextId, artifact: { artifactId: "a", parts }, ...more });
      if (text === "greet") return bus.publish(reply("hello"));
      if (!task)
        bus.publish({ kind: "task", id: taskId, contextId, status: { state: "submitted" }, history: [userMessage] });
      bus.publish(status(taskId, "working"));
      if (text === "ask") return bus.publish(status(taskId, "input-required", reply("Your name?")));
      if (text === "throw") throw new Error("The model is down");
      if (text === "hold") await release;
      if (task) emit([{ kind: "text", text: `Hello ${text}` }]);
      else if (text === "count")
        for (const [at, text] of WORDS.entries()) emit([{ kind: "text", text }], { append: at > 0 });
      else emit(userMessage.parts);
      bus.publish(status(taskId, "completed"));
    },
    async cancelTask(taskId, bus) {
      canceled.push(taskId);
      bus.publish(status(taskId, "canceled"));
    },
  };
  const app = express();
  const server = await loopback(app);
  const card = {
    protocolVersion: "0.3.0",
    name: "Older",
    description: "An agent on the 0.3 SDK",
    version: "1.0.0",
    url: `${server.url}/a2a`,
    capabilities: { streaming: true, pushNotifications: true },
    defaultInputModes: ["text/plain", "application/json"],
    defaultOutputModes: ["text/plain", "application/json"],
    skills: [{ id: "talk", name: "Talk", description: "Talks", tags: ["talk"] }],
    supportsAuthenticatedExtendedCard: true,
    ...overrides,
  };
  const extended = async () => ({ ...card, name: "Older, extended" });
  const handler = new DefaultRequestHandler(
    card,
    new InMemoryTaskStore(),
    executor,
    undefined,
    undefined,
    undefined,
    extended,
  );
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: handler }));
  app.use("/a2a", jsonRpcHandler({ requestHandler: handler, userBuilder: UserBuilder.noAuthentication }));
  return { ...server, release, received, canceled };
}
