import { Rejection, type ResumableTask } from "../../agent/task.js";
import type { Message } from "../../protocol/types.js";
import { ask } from "../calls/ask.js";
import { callback } from "../calls/callback.js";
import { credential } from "../calls/credential.js";
import { effect } from "../calls/effect.js";
import { sleep } from "../calls/sleep.js";
import { step } from "../calls/step.js";
import { stream } from "../calls/stream.js";
import { delegate } from "../delegation/delegate.js";
import { HandlerRequest } from "../request.js";
import { tool } from "../tools/tool.js";
import { inTask } from "../view.js";
import type { Run } from "./run.js";

type Task = ResumableTask;

/** The `task` that a handler receives. Its methods are getters, so that they can be destructured and cost nothing unused. */
export class HandlerTask extends HandlerRequest implements Task {
  readonly id: string;
  readonly messages: Message[];
  rejection: Rejection | undefined;
  readonly #run: Run;

  constructor(run: Run, message: Message) {
    super(run.engine, run.task, inTask(run.task, message), run.cancellation, run);
    this.id = run.task.id;
    this.messages = [this.message];
    this.#run = run;
  }

  /** For a skill that is part of Legate, and works on the run itself. */
  static runOf(task: Task): Run {
    return (task as HandlerTask).#run;
  }

  get progress(): Task["progress"] {
    return (text) => this.#run.output.progress(text);
  }

  get artifact(): Task["artifact"] {
    return (name, content, options) => this.#run.output.artifact(name, content, options);
  }

  get reject(): Task["reject"] {
    return (reason) => {
      const run = this.#run;
      this.rejection ??= new Rejection(run.output.note(reason, "The reason for a rejection"));
      // A skill that is one effect is still running it. What it did is known only when it returns.
      if (run.task.replayable) run.stop({ as: "rejected", text: reason });
      return this.rejection;
    };
  }

  get stream(): Task["stream"] {
    return ((...args: Parameters<Task["stream"]>) =>
      this.#promise(args[0], stream(this.#run, ...args))) as Task["stream"];
  }

  get step(): Task["step"] {
    return (name, code) => this.#promise(name, step(this.#run, name, code));
  }

  get ask(): Task["ask"] {
    return (name, prompt, options) =>
      this.#wait(
        name,
        ask(this.#run, name, prompt, options?.schema).then(({ message, value }) => {
          this.messages.push(inTask(this.#run.task, message));
          return value as never;
        }),
      );
  }

  get sleep(): Task["sleep"] {
    return (name, ms) => this.#wait(name, sleep(this.#run, name, ms));
  }

  get callback(): Task["callback"] {
    return (name, options = {}) => {
      const { url, wait } = callback(this.#run, name, options);
      let result: Promise<unknown> | undefined;
      return {
        url,
        wait: () => {
          result ??= this.#wait(name, wait());
          return result as never;
        },
      };
    };
  }

  get credential(): Task["credential"] {
    return (name, request) => this.#wait(name, credential(this.#run, name, request));
  }

  get delegate(): Task["delegate"] {
    return (name, options) => this.#promise(name, delegate(this.#run, this.message, name, options)) as never;
  }

  get tool(): Task["tool"] {
    return (name, options) => this.#promise(name, tool(this.#run, name, options)) as never;
  }

  get effect(): Task["effect"] {
    return (name, options) => this.#promise(name, effect(this.#run, name, options));
  }

  /** A wait that has lost a race keeps its result back, or what the handler chained to it would run after all. */
  #wait<T>(name: string, call: Promise<T>): Promise<T> {
    const held = call.finally(() => this.#run.calls.waits.wanted(name));
    return this.#promise(name, held);
  }

  #promise<T>(name: string, call: Promise<T>): Promise<T> {
    return this.#run.calls.waits.promise(name, call);
  }
}
