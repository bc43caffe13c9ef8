import { randomUUID } from "node:crypto";
import { createParser } from "eventsource-parser";
import { expect, vi } from "vitest";

/** A message from its short form: a string is text, and an object may give `text`, `data`, `skill` and any field. */
export function message(content = {}) {
  const { text, data, skill, ...fields } = typeof content === "string" ? { text: content } : content;
  const parts = [...(text === undefined ? [] : [{ text }]), ...(data === undefined ? [] : [{ data }])];
  return {
    messageId: randomUUID(),
    role: "ROLE_USER",
    parts: parts.length > 0 ? parts : [{ text: "hello" }],
    ...(skill && { metadata: { skillId: skill } }),
    ...fields,
  };
}

export const textOf = (artifactOrMessage) => artifactOrMessage.parts.map((part) => part.text ?? "").join("");

/** An error response, with the ErrorInfo's `reason`. */
export class Refusal extends Error {
  constructor(response, { error }) {
    super(error.message);
    Object.assign(this, {
      status: response.status,
      headers: response.headers,
      ...error.details?.[0],
      details: error.details,
    });
  }
}

/** One caller on the REST binding. `url` is asked each time, so that it follows a restart. */
export function restCaller(url: () => string, token: string | undefined) {
  async function request(method, path, body?, { headers = {}, signal = undefined } = {}) {
    const response = await fetch(new URL(path, url()), {
      method,
      signal,
      headers: {
        "a2a-version": "1.0",
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { "content-type": "application/json" }),
        ...headers,
      },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    if (!response.ok) throw new Refusal(response, await response.json());
    return response;
  }
  const call = async (method, path, body?, options?) => (await request(method, path, body, options)).json();
  const get = (id, query = "") => call("GET", `/tasks/${id}${query}`);
  const sent = async (content, configuration, options) => {
    const answer = await call("POST", "/message:send", { message: message(content), configuration }, options);
    return answer.task ?? answer.message;
  };

  return {
    token,
    request,
    call,
    get,
    /** A blocking send. Gives the task, or the message of a reply. */
    send: (content?, options?) => sent(content, options?.configuration, options),
    /** A send that returns at once. */
    start: (content?, options?) => sent(content, { returnImmediately: true }, options),
    list: (query = "") => call("GET", `/tasks${query}`),
    cancel: (id) => call("POST", `/tasks/${id}:cancel`, {}),
    stream: async (content?, options?) =>
      events(await request("POST", "/message:stream", { message: message(content) }, options)),
    subscribe: async (id, lastEventId?) => {
      const headers = lastEventId === undefined ? {} : { "last-event-id": String(lastEventId) };
      return events(await request("GET", `/tasks/${id}:subscribe`, undefined, { headers }));
    },
    /** Polls until the task is in a state, named without its prefix. */
    until: (id, state, timeout = 15_000) =>
      vi.waitFor(
        async () => {
          const task = await get(id);
          expect(task.status.state).toBe(`TASK_STATE_${state}`);
          return task;
        },
        { timeout, interval: 20 },
      ),
  };
}

/** The events of a stream, each with its SSE `id` as a number. An error event is thrown. */
export async function* events(response: Response) {
  const parsed = [];
  const parser = createParser({ onEvent: (event) => parsed.push(event) });
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    parser.feed(text);
    for (const { id, event, data } of parsed.splice(0)) {
      if (event === "error") throw new Refusal(response, JSON.parse(data));
      yield { id: id === undefined ? undefined : Number(id), ...JSON.parse(data) };
    }
  }
}

export async function collect(stream) {
  const all = [];
  for await (const event of await stream) all.push(event);
  return all;
}
