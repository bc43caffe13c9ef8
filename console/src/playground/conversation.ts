/** One task in the playground: the A2A calls that it takes, what they said, and their bytes. */

import { createParser } from "eventsource-parser";
import { applyToArtifact } from "../../../src/protocol/artifacts.js";
import { findQuestionId, withQuestion } from "../../../src/protocol/questions.js";
import type { Artifact, Part, StreamResponse, TaskStatus } from "../../../src/protocol/types.js";
import { jsonOf, path, send } from "../api.js";
import { pretty } from "../format.js";

export type Turn = { from: "you" | "agent"; parts: Part[] } | { from: "artifact"; artifact: Artifact };

export interface Frame {
  direction: "sent" | "received";
  head: string;
  body?: string | undefined;
}

export const A2A_HEADERS = { "a2a-version": "1.0" };

export class Conversation {
  readonly turns: Turn[] = [];
  readonly wire: Frame[] = [];
  taskId: string | undefined;
  status: TaskStatus | undefined;
  error: Error | undefined;
  private lastEventId = "0";
  private controller = new AbortController();

  constructor(
    private readonly skillId: string,
    private readonly changed: () => void,
  ) {}

  /** Starts the task, or answers its question. */
  async say(part: Part): Promise<void> {
    const { taskId, skillId } = this;
    const metadata = withQuestion(findQuestionId(this.status), { skillId });
    const message = { messageId: crypto.randomUUID(), taskId, role: "ROLE_USER", parts: [part], metadata };
    this.close();
    this.turns.push({ from: "you", parts: [part] });
    await this.attempt(async (signal) => {
      await this.read(await this.request("POST", "./message:stream", { body: { message }, signal }));
      // A send's stream ends where the task waits for someone else, such as an approver.
      if (this.status?.state !== "TASK_STATE_AUTH_REQUIRED") return;
      await this.follow(signal);
    });
  }

  cancel(): Promise<void> {
    this.close();
    return this.attempt(async (signal) => {
      const answer = await this.request("POST", path`tasks/${this.taskId ?? ""}:cancel`, { body: {}, signal });
      // Refused or not, the task is followed on.
      await this.read(answer).catch((error) => {
        this.error = error;
      });
      await this.follow(signal);
    });
  }

  close(): void {
    this.controller.abort();
    this.controller = new AbortController();
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const headers = { "last-event-id": this.lastEventId };
    await this.read(await this.request("GET", path`tasks/${this.taskId ?? ""}:subscribe`, { headers, signal }));
  }

  private async attempt(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal } = this.controller;
    this.error = undefined;
    await work(signal).catch((error) => {
      if (!signal.aborted) this.error = error;
    });
    this.changed();
  }

  private request(method: string, target: string, options: { body?: object; headers?: object; signal: AbortSignal }) {
    const headers = { ...A2A_HEADERS, ...options.headers };
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
    const body = [lines.join("\n"), options.body && pretty(options.body)].filter(Boolean).join("\n\n");
    this.note({ direction: "sent", head: `${method} /${target.replace("./", "")}`, body });
    return send(method, target, { ...options, headers });
  }

  private async read(response: Response): Promise<void> {
    const type = response.headers.get("content-type");
    const head = `${response.status} ${type}`;
    if (type !== "text/event-stream" || !response.body) {
      this.note({ direction: "received", head, body: await response.clone().text() });
      await jsonOf(response);
      return;
    }
    this.note({ direction: "received", head });
    const parser = createParser({
      onEvent: ({ id, event, data }) => {
        this.lastEventId = id ?? this.lastEventId;
        const answer = JSON.parse(data);
        this.note({ direction: "received", head: `${id ? `id: ${id} · ` : ""}${Object.keys(answer)[0]}`, body: data });
        if (event === "error") throw new Error(answer.error.message);
        this.take(answer);
      },
    });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) parser.feed(read.value);
  }

  private take({ task, message, statusUpdate, artifactUpdate }: StreamResponse): void {
    this.taskId ??= task?.id;
    this.status = (task ?? statusUpdate)?.status ?? this.status;
    const said = message ?? statusUpdate?.status.message;
    if (said) this.turns.push({ from: "agent", parts: said.parts });
    if (!artifactUpdate) return;
    const { artifactId } = artifactUpdate.artifact;
    const earlier = this.turns.find((turn) => turn.from === "artifact" && turn.artifact.artifactId === artifactId);
    if (earlier?.from === "artifact") earlier.artifact = applyToArtifact(earlier.artifact, artifactUpdate);
    else this.turns.push({ from: "artifact", artifact: applyToArtifact(undefined, artifactUpdate) });
  }

  private note(frame: Frame): void {
    this.wire.push(frame);
    this.changed();
  }
}
