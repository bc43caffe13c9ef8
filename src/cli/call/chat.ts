/** `legate chat`. Each line is a new message, or the answer to the last task's question. */

import { createInterface } from "node:readline";
import { type Client, isTerminal, type Part, type Task, type TaskStream } from "../../client/index.js";
import { findQuestionId } from "../../protocol/questions.js";
import { OutputClosed, reportFailure, UsageError } from "../errors.js";
import { note, printJsonLines } from "../output/print.js";
import { escapeLine, paint } from "../output/text.js";
import { type ConnectionFlags, withClient } from "./connect.js";
import { follow, noteEnding } from "./live.js";
import { dataPart, filePart, saveFiles, showParts } from "./parts.js";
import { readLegateMetadata } from "./states.js";

type ChatOptions = ConnectionFlags & { skill?: string; context?: string; output?: string };

const HELP = `/skill [ID]  use this skill, or list them
/data JSON   send a data part
/file PATH   attach a file to the next message
/code [CODE] after a sign-in, send the code that it showed, if any, and follow the task
/cancel      cancel the task that waits or runs
/new         start another conversation
/exit        leave, as does Ctrl-D. Ctrl-C stops following a task
//text       send a line that starts with /`;

export const chat = (url: string, options: ChatOptions) =>
  withClient(url, options, async (client) => {
    const conversation = new ChatSession(client, options);
    const atTerminal = !!process.stdin.isTTY;
    const input = createInterface({ input: process.stdin, output: atTerminal ? process.stderr : undefined });
    let open = true;
    input.on("close", () => (open = false)).on("SIGINT", () => conversation.interrupt() || input.close());
    const prompt = () => {
      input.setPrompt(paint("bold", conversation.awaitsAnswer ? "answer> " : "> ", process.stderr));
      if (atTerminal && open) input.prompt();
    };

    if (atTerminal) note(`Talking with ${escapeLine(client.card.name)}. /help lists the commands.`);
    prompt();
    for await (const line of input) {
      if (line.trim() === "/exit") break;
      await conversation.handleLine(line).catch((error) => {
        // Only a terminal continues after an error. A script's later lines would answer the wrong question.
        if (!atTerminal || error instanceof OutputClosed) throw error;
        reportFailure(error);
      });
      prompt();
    }
    if (atTerminal && !open) process.stderr.write("\n");
    input.close();
    if (conversation.contextId) note(`To carry on, give --context ${escapeLine(conversation.contextId)}`);
  });

class ChatSession {
  contextId: string | undefined;
  #skill: string | undefined;
  /** The last task, until it ends. */
  #task: Task | undefined;
  #attached: Part[] = [];
  #abort: AbortController | undefined;

  constructor(
    private readonly client: Client,
    private readonly options: ChatOptions,
  ) {
    this.contextId = options.context;
    this.#skill = options.skill;
  }

  get awaitsAnswer(): boolean {
    return this.#task?.status.state === "TASK_STATE_INPUT_REQUIRED";
  }

  /** Stops following the current task. Returns false if there is none. */
  interrupt(): boolean {
    this.#abort?.abort();
    return this.#abort !== undefined;
  }

  async handleLine(line: string): Promise<void> {
    const [, command, argument = ""] = /^\/(\w+)\s*(.*)$/s.exec(line.trim()) ?? [];
    switch (command) {
      case undefined:
        return line.trim() ? this.#send({ text: line.replace(/^\/\//, "/") }) : undefined;
      case "data":
        return this.#send(await dataPart(argument));
      case "file":
        this.#attached.push(await filePart(argument));
        return note("The file will be attached to your next message.");
      case "skill":
        return this.#chooseSkill(argument);
      case "code":
        return this.#sendCode(argument);
      case "cancel":
        if (!this.#task) throw new UsageError("There is no task to cancel");
        return this.#setTask(await this.client.cancel(this.#task.id));
      case "new":
        this.contextId = this.#task = undefined;
        return note("This is a new conversation.");
      case "help":
        return note(HELP);
      default:
        throw new UsageError(`There is no command /${command}. See /help`);
    }
  }

  /** The id is not checked against the card, which may omit skills. */
  #chooseSkill(id: string): void {
    if (id) this.#skill = id;
    else for (const skill of this.client.card.skills) note(escapeLine(`${skill.id}: ${skill.description}`));
  }

  async #sendCode(code: string): Promise<void> {
    const seen = this.#task;
    if (!seen) throw new UsageError("There is no task that waits for a sign-in");
    if (code) await this.client.supply(seen, { code });
    await this.#follow(seen, (signal) => this.client.watch(seen.id, { signal }), true);
  }

  #send(part: Part): Promise<void> {
    const seen = this.awaitsAnswer ? this.#task : undefined;
    const question = findQuestionId(seen?.status);
    const message = { contextId: this.contextId, taskId: seen?.id, question, skill: seen ? undefined : this.#skill };
    return this.#follow(seen, (signal) =>
      this.client.stream([part, ...this.#attached.splice(0)], { ...message, signal }),
    );
  }

  async #follow(
    seen: Task | undefined,
    open: (signal: AbortSignal) => TaskStream,
    stopsAtQuestion = false,
  ): Promise<void> {
    const { json, output } = this.options;
    this.#abort = new AbortController();
    const stream = open(this.#abort.signal);
    try {
      const stops = { stopsAtApproval: !process.stdin.isTTY, stopsAtSignIn: true, stopsAtQuestion };
      const { task, message, parts } = await follow(stream, { prints: json ? "nothing" : "output", seen, ...stops });
      if (task && readLegateMetadata(task).signInUrl)
        note("After the sign-in, type /code and the code that it shows, if any.");
      this.contextId = message?.contextId ?? this.contextId;
      if (json) await printJsonLines([{ task, message }]);
      if (!task || isTerminal(task.status.state)) await saveFiles(parts, output);
    } catch (error) {
      if (!this.#abort.signal.aborted) {
        if (seen && !stream.task) await this.#showIfReplaced(seen);
        throw error;
      }
      note(stream.task ? "The task goes on. /cancel stops it." : "Stopped waiting. The message may have arrived.");
    } finally {
      this.#abort = undefined;
      if (stream.task) this.#setTask(stream.task);
    }
  }

  /** After a rejected answer, shows the task's new question if it has one. The next line then answers that. */
  async #showIfReplaced(seen: Task): Promise<void> {
    const asked = findQuestionId(seen.status);
    const task = asked && (await this.client.get(seen.id, { historyLength: 0 }).catch(() => undefined));
    if (!task || findQuestionId(task.status) === asked) return;
    if (findQuestionId(task.status)) note(`The task now asks: ${showParts(task.status.message?.parts)}`);
    this.#setTask(task);
  }

  #setTask(task: Task): void {
    this.contextId = task.contextId ?? this.contextId;
    this.#task = isTerminal(task.status.state) ? undefined : task;
    noteEnding(task);
  }
}
