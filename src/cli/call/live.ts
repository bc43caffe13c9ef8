/** Displays a running task: its output on standard output, and its progress on standard error. */
import { isDeepStrictEqual } from "node:util";
import { joinText, resultMessage } from "../../client/content.js";
import { type Result, resultOf, type TaskStream } from "../../client/index.js";
import { isInterrupted, isTerminal } from "../../protocol/states.js";
import type { Artifact, Part, StreamResponse, Task } from "../../protocol/types.js";
import { note, printJsonLines, write } from "../output/print.js";
import { Spinner } from "../output/progress.js";
import { escapeLine, hangingIndent, quoteForShell } from "../output/text.js";
import { showPart, showParts } from "./parts.js";
import { readLegateMetadata, stateName } from "./states.js";

export interface LiveOptions {
  prints: "output" | "events" | "nothing";
  /** Return when the task waits for an approval or a credential. */
  stopsAtApproval?: boolean;
  /** Return when the task waits for a sign-in, since the user may have to enter a code. */
  stopsAtSignIn?: boolean;
  /** Return when the task asks a question. A stream from `watch` would otherwise stay open. */
  stopsAtQuestion?: boolean | undefined;
  /** The task as last displayed. Its output is not printed again. */
  seen?: Task | undefined;
}

export async function follow(stream: TaskStream, options: LiveOptions): Promise<Result> {
  const { prints, stopsAtApproval, stopsAtSignIn, stopsAtQuestion, seen } = options;
  const view = new LiveView(prints, seen);
  try {
    for await (const event of stream) {
      await view.show(event, stream.task);
      // After an answer, the stream's first Task may still show the wait that the answer ends.
      const isStale = seen && event.task && isDeepStrictEqual(event.task.status, seen.status);
      const state = isStale ? undefined : (event.statusUpdate ?? event.task)?.status.state;
      if (stopsAtQuestion && state === "TASK_STATE_INPUT_REQUIRED") break;
      if (state !== "TASK_STATE_AUTH_REQUIRED") continue;
      if (stopsAtApproval || (stopsAtSignIn && stream.task && readLegateMetadata(stream.task).signInUrl)) break;
    }
    const result = stream.task ? resultOf({ task: stream.task }) : await stream.result();
    await view.finish(result);
    return result;
  } finally {
    await view.close();
  }
}

class LiveView {
  readonly #spinner = new Spinner();
  readonly #prints: LiveOptions["prints"];
  /** The text printed so far, by artifact id. A full Task can arrive at any time and repeat it. */
  readonly #printed = new Map<string, string>();
  /** Data and file parts that were already displayed. New ones can arrive in chunks, so they print at the end. */
  readonly #earlier = new Set<string>();
  #current: string | undefined;
  #midLine = false;
  #status = "";
  #activity = "Waiting for the agent";

  constructor(prints: LiveOptions["prints"], seen: Task | undefined) {
    this.#prints = prints;
    for (const artifact of seen?.artifacts ?? []) {
      this.#printed.set(artifact.artifactId, joinText(artifact.parts));
      for (const part of artifact.parts) if (part.text === undefined) this.#earlier.add(JSON.stringify(part));
    }
    if (seen) this.#status = statusLine(seen);
    this.#spinner.show(this.#activity);
  }

  async show(event: StreamResponse, task: Task | undefined): Promise<void> {
    const { artifactUpdate: update, message } = event;
    if (this.#prints === "events") {
      this.#spinner.hide();
      await printJsonLines([event]);
    }
    // A Message without a task is the final answer. It may arrive in chunks, so `finish` prints it.
    if (message && task) await this.#note(`· ${hangingIndent(showParts(message.parts), 2)}`);
    for (const artifact of event.task?.artifacts ?? []) await this.#text(artifact, false);
    if (update) await this.#text(update.artifact, update.append ?? false);
    else if (task) await this.#progress(task);
    if (!this.#midLine || !process.stdout.isTTY) this.#spinner.show(this.#activity);
  }

  async finish({ task, message }: Result): Promise<void> {
    const isNew = (part: Part) => part.text === undefined && !this.#earlier.has(JSON.stringify(part));
    const parts = (task?.artifacts ?? []).flatMap(({ parts }) => parts).filter(isNew);
    await this.#print(showParts((task ? resultMessage(task) : message)?.parts));
    await this.#endLine();
    for (const part of parts) await this.#print(showPart(part));
  }

  async close(): Promise<void> {
    this.#spinner.hide();
    await this.#endLine();
  }

  async #text(artifact: Artifact, appends: boolean): Promise<void> {
    const { artifactId: id } = artifact;
    const [text, before] = [joinText(artifact.parts), this.#printed.get(id) ?? ""];
    const continues = appends || text.startsWith(before);
    const added = continues && !appends ? text.slice(before.length) : text;
    this.#printed.set(id, appends ? before + text : text);
    if (!continues) await this.#note("The agent replaced that text:");
    if (!added) return;
    if (!continues || id !== this.#current) await this.#endLine();
    this.#current = id;
    await this.#print(showPart({ text: added }));
  }

  async #progress(task: Task): Promise<void> {
    const { state, message } = task.status;
    const line = statusLine(task);
    this.#activity = `Task ${task.id}: ${stateName(state)}`;
    if (line === this.#status) return;
    this.#status = line;
    if (isInterrupted(state) || (message && !isTerminal(state))) await this.#note(line);
  }

  async #note(text: string): Promise<void> {
    this.#spinner.hide();
    // Add no line break to piped output.
    if (process.stdout.isTTY) await this.#endLine();
    note(text);
  }

  async #print(text: string): Promise<void> {
    if (this.#prints !== "output" || !text) return;
    this.#spinner.hide();
    this.#midLine = !text.endsWith("\n");
    await write(text);
  }

  async #endLine(): Promise<void> {
    if (this.#midLine) await this.#print("\n");
  }
}

function statusLine(task: Task): string {
  const { state, message } = task.status;
  const statusText = hangingIndent(showParts(message?.parts), 2);
  if (!isInterrupted(state)) return `· ${statusText}`;
  const { approval } = readLegateMetadata(task);
  const waits = `? ${statusText || stateName(state)}`;
  return approval && state === "TASK_STATE_AUTH_REQUIRED"
    ? `${waits}\n  An approver decides: legate approvals approve ${quoteForShell(escapeLine(approval))}`
    : waits;
}

/** Prints how a task ended, unless it completed. */
export function noteEnding(task: Task): void {
  const { state, message } = task.status;
  if (!isTerminal(state) || state === "TASK_STATE_COMPLETED") return;
  const { outcome = stateName(state) } = readLegateMetadata(task);
  const how = outcome === stateName(state) ? outcome : `${stateName(state)} (outcome: ${outcome})`;
  note(hangingIndent([escapeLine(`Task ${task.id} ${how}`), showParts(message?.parts)].filter(Boolean).join(": "), 2));
}
