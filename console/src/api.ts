/** Every request to the server goes through here. Paths are relative to the agent's root, wherever that is mounted. */
import { type ActionName, actionRequest } from "../../src/admin/actions.js";

const ROOT = new URL("../", location.href);
const KEY = `legate key ${ROOT.pathname}`;

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 when the server was not reached. */
    readonly status: number,
  ) {
    super(message);
  }
}

/** A session needs this key as well as its cookie, which the page cannot read. */
export const sessionKey = {
  get: () => localStorage.getItem(KEY),
  set: (key: string) => localStorage.setItem(KEY, key),
  clear: () => localStorage.removeItem(KEY),
};

/** Dispatched on the window when the server no longer knows the session. */
export const SIGNED_OUT = "legate:signed-out";

export const urlOf = (path: string): URL => new URL(path, ROOT);

export interface RequestOptions {
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal | undefined;
}

/** Returns the response, whatever its status. */
export function send(method: string, path: string, { body, headers, signal }: RequestOptions = {}): Promise<Response> {
  return fetch(urlOf(path), {
    method,
    signal,
    cache: "no-store",
    body: JSON.stringify(body),
    headers: {
      "x-legate-console": sessionKey.get() ?? "",
      ...(body !== undefined && { "content-type": "application/json" }),
      ...headers,
    },
  }).catch((error) => {
    throw signal?.aborted ? error : new ApiError("The server cannot be reached.", 0);
  });
}

export async function jsonOf<T>(response: Response): Promise<T> {
  const answer = await response.json().catch(() => undefined);
  if (response.ok && answer) return answer;
  throw new ApiError(answer?.error?.message ?? `The server answered ${response.status}.`, response.status);
}

async function call<T>(method: string, path: string, options: RequestOptions): Promise<T> {
  const response = await send(method, `_legate/${path}`, options);
  if (response.status === 401) dispatchEvent(new Event(SIGNED_OUT));
  return jsonOf(response);
}

export type Query = Record<string, string | number | boolean | undefined>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length > 0
    ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`
    : path;
}

/** A template tag that encodes each value as one segment of a path. */
export const path = (texts: TemplateStringsArray, ...values: string[]): string =>
  String.raw(texts, ...values.map(encodeURIComponent));

export const api = {
  get: <T>(path: string, query: Query = {}, signal?: AbortSignal) => call<T>("GET", withQuery(path, query), { signal }),
  post: <T>(path: string, body: object = {}) => call<T>("POST", path, { body }),
  delete: (path: string) => call("DELETE", path, {}),
  perform<T>(name: ActionName, id: string | undefined, fields: object = {}): Promise<T> {
    const [method, path] = actionRequest(name, id);
    if (method === "POST") return call(method, path.slice(1), { body: fields });
    return call(method, withQuery(path.slice(1), { ...fields }), {});
  },
};
