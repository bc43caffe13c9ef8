/**
 * An agent behind the gateway, on HTTP+JSON. It knows nothing of Legate: it numbers no events, and acts on every
 * message that it gets, even a repeated one.
 */
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { loopback } from "../support/loopback.js";
import { cardFor } from "../support/mock-agent.js";
import { generate, resultOf } from "./model.js";

const SKILLS = ["lookup", "submit"].map((id) => ({ id, name: id, description: "Streams a text", tags: [id] }));
const WORKING = "TASK_STATE_WORKING";

/**
 * Both skills write a text, token by token, which the gateway must poll for unless the agent is `streaming`. Each
 * message to `submit` is also an effect in the `world`.
 */
export async function startUpstream(world, { streaming }) {
  const tasks = new Map();

  async function serve(request, response) {
    const answer = (body, status = 200) => response.writeHead(status).end(JSON.stringify(body));
    const { pathname } = new URL(request.url, url);
    if (pathname.endsWith("agent-card.json"))
      return answer(cardFor(url, { skills: SKILLS, capabilities: { streaming } }));
    if (pathname.startsWith("/message:")) {
      const { message } = await json(request);
      const [{ text: name }] = message.parts;
      if (message.metadata.skillId === "submit") world.record(name, "message 1");
      const task = new StreamingTask(message.contextId);
      tasks.set(task.id, task);
      if (streaming) task.subscribe(response);
      else answer({ task: task.snapshot() });
      return task.run(generate(name, message.metadata));
    }
    const [, id, verb] = /^\/tasks\/([^:]+):?(.*)$/.exec(pathname);
    const task = tasks.get(id);
    if (verb === "subscribe") return task.subscribe(response);
    if (verb === "cancel") task.end("TASK_STATE_CANCELED");
    answer(task.snapshot());
  }

  // Closing an idle connection could cut off a message, whose outcome would then be unknown without any outage.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
  const { url } = await loopback(server);
  return { url };
}

class StreamingTask {
  readonly id = randomUUID();
  private state = WORKING;
  private readonly texts = new Map();
  private readonly readers = new Set();

  constructor(private readonly contextId) {}

  snapshot() {
    const artifacts = [...this.texts].map(([artifactId, text]) => ({ artifactId, parts: [{ text }] }));
    return { id: this.id, contextId: this.contextId, status: { state: this.state }, artifacts };
  }

  subscribe(response) {
    response.writeHead(200, { "content-type": "text/event-stream" }).write(frame({ task: this.snapshot() }));
    if (this.state !== WORKING) return response.end();
    this.readers.add(response);
    response.on("close", () => this.readers.delete(response));
  }

  async run(tokens) {
    for await (const token of tokens) {
      if (this.state !== WORKING) return;
      this.append("text", token);
    }
    this.append("result", resultOf(this.texts.get("text")));
    this.end("TASK_STATE_COMPLETED");
  }

  end(state) {
    if (this.state !== WORKING) return;
    this.state = state;
    this.publish("statusUpdate", { status: { state } });
    for (const reader of this.readers) reader.end();
  }

  private append(artifactId, text) {
    const before = this.texts.get(artifactId);
    this.texts.set(artifactId, (before ?? "") + text);
    this.publish("artifactUpdate", { artifact: { artifactId, parts: [{ text }] }, append: before !== undefined });
  }

  private publish(kind, fields) {
    const event = frame({ [kind]: { taskId: this.id, contextId: this.contextId, ...fields } });
    for (const reader of this.readers) reader.write(event);
  }
}

const frame = (event) => `data: ${JSON.stringify(event)}\n\n`;
