import { randomUUID } from "node:crypto";
import type { Caller } from "../agent/caller.js";
import { Parts } from "../agent/task.js";
import { allSkills } from "../agent/versions.js";
import { type Result, resultOf } from "../client/result.js";
import { createSession } from "../gate/identity/index.js";
import type { Session } from "../gate/session.js";
import { readRequest } from "../protocol/read.js";
import type { JsonObject, SendMessageResponse } from "../protocol/types.js";
import type { Stage } from "./stage.js";
import { TestTask } from "./test-task.js";

export interface SendOptions {
  skill?: string;
  /** New by default. The same id gives the same task. */
  messageId?: string;
  contextId?: string;
  metadata?: JsonObject;
}

export const sessionOf = (caller: Partial<Caller> & { agent: string }): Session =>
  createSession({ issuer: "legate:test", caller, delegated: Boolean(caller.chain?.length) });

/** Sends a message as the bindings would: through JSON, the limits and the gate. */
export function deliver(
  stage: Stage,
  session: Session,
  input: unknown,
  { skill, messageId = randomUUID(), ...fields }: SendOptions & { taskId?: string },
): Promise<SendMessageResponse> {
  const parts = input instanceof Parts ? input.parts : [typeof input === "string" ? { text: input } : { data: input }];
  const metadata = skill === undefined ? fields.metadata : { ...fields.metadata, skillId: skill };
  const message = { ...fields, messageId, role: "ROLE_USER", parts, metadata };
  const json = JSON.stringify({ message, configuration: { returnImmediately: true } });
  return stage.use(async ({ service, endpoint }) =>
    service.SendMessage(readRequest("SendMessage", JSON.parse(json), endpoint.limits), {
      session,
      extensions: [],
    }),
  );
}

/** One caller of an agent under test. In what it sends, a string is text, `parts()` is parts, and the rest is data. */
export class TestCaller {
  readonly #stage: Stage;
  readonly #session: Session;

  /** @internal */
  constructor(stage: Stage, caller: Partial<Caller>) {
    const scopes = [...allSkills(stage.agent).flatMap((skill) => skill.scopes), "legate.cancel"];
    this.#stage = stage;
    this.#session = sessionOf({ agent: "test", scopes, ...caller });
  }

  /** Starts a task, and gives it once it has ended or waits. Throws if the gate refuses the message. */
  async send(input: unknown = "", options: SendOptions = {}): Promise<TestTask> {
    return (await this.start(input, options)).settled();
  }

  /** Starts a task and gives it at once, for a test that acts while the handler runs. */
  async start(input: unknown = "", options: SendOptions = {}): Promise<TestTask> {
    const { task } = await deliver(this.#stage, this.#session, input, options);
    if (!task) throw new Error("This skill answers with a message and makes no task. Call reply() in place of send()");
    return TestTask.follow(this.#stage, this.#session, task);
  }

  /** Calls a skill that has `reply` in place of `run`. */
  async reply(input: unknown = "", options: SendOptions = {}): Promise<Result> {
    const answer = await deliver(this.#stage, this.#session, input, options);
    if (answer.task) throw new Error("This skill makes a task. Call send() in place of reply()");
    return resultOf(answer);
  }
}
