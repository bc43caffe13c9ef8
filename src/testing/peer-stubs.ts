/** Stubs for peers. The agent under test calls them through its real registry, policy and client. */
import { decodeJwt } from "jose";
import type { EffectClass } from "../agent/effect.js";
import { joinTextParts } from "../agent/input.js";
import type { ServerConfig } from "../config/index.js";
import type { Egress, Outbound, RequestOptions } from "../egress/index.js";
import { type AgentCard, LEGATE_EXTENSION } from "../protocol/card.js";
import type { Json, Message, Part, Task, TaskState } from "../protocol/types.js";

/** The second argument of a function that stands in for a peer. */
export interface PeerRequest {
  skill: string | undefined;
  /** The scopes of the token that the agent sent. `claims` has all of its claims. */
  scopes: string[];
  claims: Record<string, unknown>;
  /** The answers to the peer's questions so far. The function is called again after each answer. */
  answers: unknown[];
  /** Return this to ask the caller a question. */
  ask(question: unknown): unknown;
  /** Return this to reject the task. */
  reject(reason: string): unknown;
}

/** Returns the peer's answer. If it throws, the peer's task fails with the outcome `failed_before_effect`. */
export type Answer = { answer(input: unknown, request: PeerRequest): unknown }["answer"];

/** A function that answers in place of a peer. `effect` defaults to that of the configured peer, or else `read`. */
export type StandIn = Answer | { effect?: EffectClass; answer: Answer };

class StatusAnswer {
  constructor(
    readonly state: TaskState,
    readonly content: unknown,
  ) {}
}

const stubOrigin = (index: number) => `https://peer-${index}.test`;
const toPart = (content: unknown): Part =>
  typeof content === "string" ? { text: content } : { data: (content ?? null) as Json };
const readContent = (message: Message) =>
  message.parts.find(({ data }) => data !== undefined)?.data ?? joinTextParts(message);

export class PeerStubs {
  private readonly peers: Map<string, PeerStub>;

  constructor(private readonly standIns: Record<string, StandIn>) {
    const peers = Object.values(standIns).map(
      (one, index) => new PeerStub(stubOrigin(index), "answer" in one ? one.answer : one),
    );
    this.peers = new Map(peers.map((peer) => [peer.origin, peer]));
  }

  /** Returns the configuration's `peers` with the stubs in place. A replaced entry keeps its limits on the call. */
  configure(peers: ServerConfig["peers"] = {}): ServerConfig["peers"] {
    const entries = Object.entries(this.standIns).map(([name, standIn], index) => {
      const { effect = "read", trust, skills, redelegate } = peers[name] ?? {};
      const kept = { effect: ("effect" in standIn && standIn.effect) || effect, trust, skills, redelegate };
      return [name, { ...kept, url: stubOrigin(index), unsigned: true, auth: { mint: { audience: name } } }];
    });
    return { ...peers, ...Object.fromEntries(entries) };
  }

  /** Wraps the egress so that the stubs answer their requests without a connection. */
  intercept(egress: Egress): Egress {
    return {
      ...egress,
      configured: (url, options) => this.peers.get(new URL(url).origin) ?? egress.configured(url, options),
    };
  }
}

/** Answers JSON-RPC and deduplicates sends as Legate does, so a resend after a crash does not call `answer` again. */
class PeerStub implements Outbound {
  private readonly sends = new Map<string, Promise<Task>>();
  private readonly tasks = new Map<string, { task: Task; first: Message; answers: unknown[] }>();

  constructor(
    readonly origin: string,
    private readonly answer: Answer,
  ) {}

  async request(_url: string | URL, { body, headers = {} }: RequestOptions = {}) {
    const { id, method, params } = JSON.parse(String(body ?? "{}"));
    const json = method
      ? { jsonrpc: "2.0", id, result: await this.call(method, params, String(headers.authorization)) }
      : this.card;
    return { status: 200, headers: {}, body: Buffer.from(JSON.stringify(json)) };
  }

  fetch(): Promise<Response> {
    return Promise.reject(new Error("A stand-in does not stream"));
  }

  private get card(): AgentCard {
    return {
      name: this.origin,
      description: "Stands in for a peer",
      version: "1.0.0",
      supportedInterfaces: [{ url: this.origin, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
      capabilities: { extensions: [{ uri: LEGATE_EXTENSION }] },
      defaultInputModes: ["*/*"],
      defaultOutputModes: ["*/*"],
      skills: [],
    };
  }

  private async call(method: string, { id, message }: { id: string; message: Message }, authorization: string) {
    if (method === "SendMessage") {
      if (!this.sends.has(message.messageId))
        this.sends.set(message.messageId, this.handleMessage(message, authorization));
      return { task: await this.sends.get(message.messageId) };
    }
    const task = this.tasks.get(id)?.task;
    const cancels = method === "CancelTask" && task?.status.state === "TASK_STATE_INPUT_REQUIRED";
    return cancels ? Object.assign(task, { status: { state: "TASK_STATE_CANCELED" }, ...outcome("canceled") }) : task;
  }

  private async handleMessage(message: Message, authorization: string): Promise<Task> {
    const id = message.taskId ?? message.messageId;
    const earlier = this.tasks.get(id);
    const [first, answers] = earlier ? [earlier.first, [...earlier.answers, readContent(message)]] : [message, []];
    const claims = decodeJwt(authorization.replace("Bearer ", ""));
    let result: unknown;
    try {
      result = await this.answer(readContent(first), {
        skill: first.metadata?.skillId as string | undefined,
        scopes: String(claims.scope).split(" ").filter(Boolean),
        claims,
        answers,
        ask: (question) => new StatusAnswer("TASK_STATE_INPUT_REQUIRED", question),
        reject: (reason) => new StatusAnswer("TASK_STATE_REJECTED", reason),
      });
    } catch (error) {
      result = new StatusAnswer("TASK_STATE_FAILED", String(error));
    }
    const task: Task = { id, contextId: id, status: { state: "TASK_STATE_COMPLETED" } };
    if (result instanceof StatusAnswer) {
      const [messageId, parts] = [`${id}.${answers.length}`, [toPart(result.content)]];
      task.status = { state: result.state, message: { messageId, role: "ROLE_AGENT", parts } };
      if (result.state === "TASK_STATE_FAILED") Object.assign(task, outcome("failed_before_effect"));
      if (result.state === "TASK_STATE_REJECTED") Object.assign(task, outcome("rejected"));
    } else task.artifacts = [{ artifactId: "result", parts: [toPart(result)] }];
    this.tasks.set(id, { task, first, answers });
    return task;
  }
}

const outcome = (outcome: string) => ({ metadata: { legate: { outcome, effects: [] } } });
