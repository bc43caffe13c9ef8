/** Makes the playground's A2A requests, and records each request and event as it was sent. */
import { createParser } from "eventsource-parser";
import type { StreamResponse } from "../../../src/protocol/types.js";
import { ApiError, jsonOf, SIGNED_OUT, send } from "../api.js";
import { pretty } from "../format.js";

export const A2A_HEADERS = { "a2a-version": "1.0" };

/** A model's answer can be thousands of events. */
const FRAMES_KEPT = 200;

export interface Frame {
  number: number;
  direction: "sent" | "received";
  head: string;
  body?: string | undefined;
}

interface WireRequest {
  /** With a body, the request is a POST. */
  body?: object;
  signal: AbortSignal;
}

export class Wire {
  readonly frames: Frame[] = [];
  private count = 0;

  constructor(private readonly changed: () => void) {}

  async json<Answer>(target: string, request: WireRequest): Promise<Answer> {
    return this.readJson(await this.request(target, request));
  }

  /** Resolves when the stream ends. */
  async stream(target: string, request: WireRequest, onEvent: (event: StreamResponse) => void): Promise<void> {
    const response = await this.request(target, request);
    if (!response.ok || !response.body) return this.readJson(response);
    this.record("received", `${response.status} ${response.headers.get("content-type")}`);
    const parser = createParser({
      onEvent: ({ id, event, data }) => {
        const answer = JSON.parse(data);
        this.record("received", `${id ? `id: ${id} · ` : ""}${Object.keys(answer)[0]}`, data);
        if (event === "error") throw new ApiError(answer.error.message, answer.error.code);
        onEvent(answer);
      },
    });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) parser.feed(read.value);
  }

  private async request(target: string, { body, signal }: WireRequest): Promise<Response> {
    const method = body ? "POST" : "GET";
    this.record("sent", `${method} /${target}`, body && pretty(body));
    const response = await send(method, `./${target}`, { body, signal, headers: A2A_HEADERS });
    if (response.status === 401) dispatchEvent(new Event(SIGNED_OUT));
    return response;
  }

  private async readJson<Answer>(response: Response): Promise<Answer> {
    this.record(
      "received",
      `${response.status} ${response.headers.get("content-type")}`,
      await response.clone().text(),
    );
    return jsonOf(response);
  }

  private record(direction: Frame["direction"], head: string, body?: string): void {
    if (this.frames.push({ number: this.count++, direction, head, body }) > FRAMES_KEPT) this.frames.shift();
    this.changed();
  }
}
