import type { Caller } from "../agent/caller.js";
import { allSkills } from "../agent/versions.js";
import { type Result, resultOf } from "../client/result.js";
import type { Session } from "../gate/session.js";
import { createTestSession, type SendOptions, sendMessage } from "./send.js";
import type { TestHost } from "./test-host.js";
import { TestTask } from "./test-task.js";

/** A caller of an agent under test. It sends a string as text, `parts()` as those parts, and anything else as data. */
export class TestCaller {
  readonly #host: TestHost;
  readonly #session: Session;

  /** @internal */
  constructor(testHost: TestHost, caller: Partial<Caller>) {
    const scopes = [...allSkills(testHost.agent).flatMap((skill) => skill.scopes), "legate.cancel"];
    this.#host = testHost;
    this.#session = createTestSession({ agent: "test", scopes, ...caller });
  }

  /** Starts a task, and returns it once it has ended or is waiting. Throws if the message is rejected. */
  async send(input: unknown = "", options: SendOptions = {}): Promise<TestTask> {
    return (await this.start(input, options)).settled();
  }

  /** Starts a task and returns it immediately, for a test that acts while the handler is running. */
  async start(input: unknown = "", options: SendOptions = {}): Promise<TestTask> {
    const { task } = await sendMessage(this.#host, this.#session, input, options);
    if (!task) throw new Error("This skill answers with a message and makes no task. Call reply() in place of send()");
    return TestTask.follow(this.#host, this.#session, task);
  }

  /** Calls a skill that has `reply` instead of `run`, and returns its answer. */
  async reply(input: unknown = "", options: SendOptions = {}): Promise<Result> {
    const answer = await sendMessage(this.#host, this.#session, input, options);
    if (answer.task) throw new Error("This skill makes a task. Call send() in place of reply()");
    return resultOf(answer);
  }
}
