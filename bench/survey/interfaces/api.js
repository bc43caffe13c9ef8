import { setTimeout as sleep } from "node:timers/promises";
import { wrong } from "../../load/message.js";
import { bearing } from "./token.js";

/** The `/_legate` API, and what an operator does with it. */
export function operatorApi(url) {
  async function request(path, token, init) {
    const headers = { ...bearing(token), "content-type": "application/json" };
    const response = await fetch(`${url}/_legate${path}`, { headers, ...init });
    if (!response.ok) throw wrong(`${path}: ${await response.text()}`);
    return response.json();
  }
  const post = (path, token) => request(path, token, { method: "POST", body: "{}" });

  /** Reads every page of a list, whose items are in the field `name`. */
  async function list(name, path, token) {
    const items = [];
    let pageToken = "";
    do {
      const page = await request(`${path}${path.includes("?") ? "&" : "?"}pageToken=${pageToken}`, token);
      items.push(...page[name]);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return items;
  }

  /** Reads a list again until it has `count` items, for up to a minute. */
  async function listAtLeast(count, name, path, token) {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(10)) {
      const items = await list(name, path, token);
      if (items.length >= count) return items;
    }
    throw wrong(`${path} never had ${count} items`);
  }

  async function postToEach(filter, action, token) {
    const answers = [];
    for (const { id } of await list("tasks", `/tasks?pageSize=200&${filter}`, token))
      answers.push(await post(`/tasks/${id}/${action}`, token));
    return answers;
  }

  return {
    api: { get: request, post, list, listAtLeast },
    retryFailed: (token) => postToEach("state=TASK_STATE_FAILED", "retry", token),
    abandonPaused: async (token) => (await postToEach("paused=diverged", "abandon", token)).map(({ task }) => task),
  };
}
