import { type ArtifactOptions, Rejection, type ResumableTask } from "../../agent/task.js";
import type { Message } from "../../protocol/types.js";
import { Artifacts } from "../calls/artifact.js";
import { ask } from "../calls/ask.js";
import { callback } from "../calls/callback.js";
import { credential } from "../calls/credential.js";
import { effect } from "../calls/effect.js";
import { storedFetch } from "../calls/fetch.js";
import { inbox } from "../calls/inbox.js";
import { map } from "../calls/map.js";
import { checkCallOptions } from "../calls/option-names.js";
import { race } from "../calls/race.js";
import { remember } from "../calls/remember.js";
import { sleep } from "../calls/sleep.js";
import { spend } from "../calls/spend.js";
import { step } from "../calls/step.js";
import { stream } from "../calls/stream.js";
import { tool } from "../calls/tool.js";
import { delegate } from "../delegation/delegate.js";
import { HandlerRequest } from "../handler-request.js";
import { withTaskIds } from "../wire-task.js";
import { type Call, type CallKind, callLabel } from "./call.js";
import type { Run } from "./run.js";

type Task = ResumableTask;

/** In a retry, the handler keeps seeing the first task's id, since it may have put that id in an effect's arguments. */
const withHandlerIds = ({ id, firstId = id, contextId }: Run["task"], message: Message) =>
  withTaskIds({ id: firstId, contextId }, message);

/** The `task` that a handler receives. Its methods are getters, so that they can be destructured and cost nothing unused. */
export class HandlerTask extends HandlerRequest implements Task {
  readonly id: string;
  readonly messages: Message[];
  rejection: Rejection | undefined;
  artifacts: Artifacts | undefined;
  readonly #run: Run;

  constructor(run: Run, message: Message) {
    super(run.engine, run.task, withHandlerIds(run.task, message), run.cancellation, run);
    this.id = run.task.firstId ?? run.task.id;
    this.messages = [this.message];
    this.#run = run;
  }

  /** A task of format 9 knows only its major version. */
  get startedOn(): string {
    const { startedOn, major } = this.#run.task;
    return startedOn ?? `${major}.0.0`;
  }

  /** For a skill that is part of Legate, and works on the run itself. */
  static runOf(task: Task): Run {
    return (task as HandlerTask).#run;
  }

  get progress(): Task["progress"] {
    return (text) => this.#run.output.progress(text);
  }

  get artifact(): Task["artifact"] {
    return (name, content, options) => {
      this.artifacts ??= new Artifacts(this.#run);
      return this.artifacts.add(this.#checked("artifact", name, options), content, options);
    };
  }

  get reject(): Task["reject"] {
    return (reason) => {
      const run = this.#run;
      this.rejection ??= new Rejection(run.output.checkText(reason, "The reason for a rejection"));
      // A skill that is one effect is still running it. What it did is known only when it returns.
      if (run.task.replayable) run.fail({ as: "rejected", text: reason });
      return this.rejection;
    };
  }

  get stream(): Task["stream"] {
    return (name: string, source: Parameters<typeof stream>[2], options?: ArtifactOptions) =>
      this.#call("stream", name, options, (call) => stream(this.#run, call, source, options)) as never;
  }

  get step(): Task["step"] {
    return (name, code, options) => this.#call("step", name, options, (call) => step(this.#run, call, code, options));
  }

  get map(): Task["map"] {
    return (name, items, code, options) =>
      this.#call("map", name, options, (call) => map(this.#run, call, items, code, options));
  }

  get fetch(): Task["fetch"] {
    return (input, init) => storedFetch(this.#run, input, init);
  }

  get spend(): Task["spend"] {
    return (amount) => spend(this.#run, amount);
  }

  get ask(): Task["ask"] {
    return (name, prompt, options) =>
      this.#call("ask", name, options, async (call) => {
        const { message, value } = await ask(this.#run, call, prompt, options);
        this.messages.push(withHandlerIds(this.#run.task, message));
        return value as never;
      });
  }

  get hasInbox(): boolean {
    return this.#run.skill.inbox === true;
  }

  get inbox(): Task["inbox"] {
    return (name) =>
      this.#call("inbox", name, undefined, async (call) => {
        const messages = (await inbox(this.#run, call)).map((message) => withTaskIds(this.#run.task, message));
        this.messages.push(...messages);
        return messages;
      });
  }

  get remember(): Task["remember"] {
    return (name, data) => remember(this.#run, this.#run.scope.qualify(name), data);
  }

  get sleep(): Task["sleep"] {
    return (name, ms) => this.#call("sleep", name, undefined, (call) => sleep(this.#run, call, ms));
  }

  get callback(): Task["callback"] {
    return (name, options) => callback(this.#run, this.#checked("callback", name, options), options) as never;
  }

  get credential(): Task["credential"] {
    return (name, request) => this.#call("credential", name, request, (call) => credential(this.#run, call, request));
  }

  get race(): Task["race"] {
    return (name, branches) => this.#call("race", name, undefined, (call) => race(this.#run, call, branches)) as never;
  }

  get delegate(): Task["delegate"] {
    return (name, options) =>
      this.#call("delegate", name, options, (call) => delegate(this.#run, call, this.message, options)) as never;
  }

  get tool(): Task["tool"] {
    // What it counts against depends on the tool, so it declares itself.
    return (name, options) =>
      this.#run.calls.start("tool", this.#run.scope.qualify(name), (call) => {
        checkCallOptions(this.#run, call, options);
        return tool(this.#run, call, options);
      }) as never;
  }

  get effect(): Task["effect"] {
    return (name, options) => this.#call("effect", name, options, (call) => effect(this.#run, call, options));
  }

  #call<T>(kind: CallKind, name: string, options: unknown, body: (call: Call) => Promise<T>): Promise<T> {
    const { calls, scope } = this.#run;
    return calls.start(kind, scope.qualify(name), (call) => {
      calls.declare(kind, call.name);
      checkCallOptions(this.#run, call, options);
      return body(call);
    });
  }

  /** For a method that starts its own call: checks its options, and returns its full name. */
  #checked(kind: CallKind, name: string, options: unknown): string {
    if (options !== undefined) checkCallOptions(this.#run, { kind, label: callLabel(kind, name) }, options);
    return this.#run.scope.qualify(name);
  }
}
