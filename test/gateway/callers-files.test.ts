/** A file that a caller names by URL. Names resolve by a table, and every dial reaches one server on loopback. */
import { once } from "node:events";
import { connect } from "node:net";
import { expect, test, vi } from "vitest";
import { loopback } from "../support/loopback.js";
import { textOf } from "../support/rest.js";
import { latch } from "../support/server.js";
import { endOf, guarded } from "../support/upstream.js";

const network = vi.hoisted(() => ({ dial: undefined }));
vi.mock("../../src/egress/index.js", async (original) => {
  const egress = await original();
  const resolve = async (name) => [name === "files.test" ? "93.184.215.14" : "10.0.0.1"];
  const dial = (target) => network.dial(target);
  return { ...egress, createEgress: (options) => egress.createEgress({ ...options, resolve, dial }) };
});

async function start(keys = {}) {
  const slow = latch();
  const files = await loopback(async ({ url }, response) => {
    if (url === "/slow") await slow;
    if (url === "/moved") response.writeHead(302, { location: "https://inside.test/a" }).end();
    else if (url !== "/hang") response.writeHead(200, { "content-type": "text/plain" }).end("0123456789");
  });
  network.dial = async () => {
    const socket = connect(Number(new URL(files.url).port), "127.0.0.1");
    await once(socket, "connect");
    return socket;
  };
  return { files, slow, ...(await guarded({ effect: "write", ...keys })) };
}

const LABELS = { mediaType: "text/plain", filename: "a.txt", metadata: { page: 1 } };
const naming = (...urls) => ({ parts: [{ text: "reject" }, ...urls.map((url) => ({ url, ...LABELS }))] });

test("at a public address is fetched by the gateway, and the agent is never given the URL", async () => {
  const { upstream, caller } = await start();
  const { history } = await caller.send(naming("https://files.test/a"));
  expect(upstream.requests[0].message.parts[1]).toEqual({ raw: btoa("0123456789"), ...LABELS });
  expect(history[0].parts[1].url).toBe("https://files.test/a");
});

test.each([
  ["whose name leads inside", ["https://inside.test/a"], "not a public address"],
  ["that redirects", ["https://files.test/moved"], "was not read"],
  ["in a store that only the agent can read", ["s3://bucket/a"], "was not read"],
  ["that is too large with the others", ["https://files.test/a", "https://files.test/b"], "15 bytes together"],
])("%s keeps the message from the agent", async (_, urls, words) => {
  const { upstream, caller } = await start({ files: { fetchBytes: 15 } });
  const task = await caller.send(naming(...urls));
  expect([endOf(task), upstream.requests]).toEqual([["FAILED", "failed_before_effect"], []]);
  expect(textOf(task.status.message)).toContain(words);
});

test("that is still being fetched can be canceled, with nothing sent", async () => {
  const { files, upstream, caller } = await start();
  const { id } = await caller.start(naming("https://files.test/hang"));
  await vi.waitFor(() => expect(files.seen.requests).toBe(1), 5000);
  expect([endOf(await caller.cancel(id)), upstream.requests]).toEqual([["CANCELED", "canceled"], []]);
});

test("that arrives after its skill was switched off is not passed on", async () => {
  const { files, slow, server, upstream, caller } = await start();
  const sent = caller.send(naming("https://files.test/slow"));
  await vi.waitFor(() => expect(files.seen.requests).toBe(1), 5000);
  const admin = await server.as({ scopes: ["legate.admin"] });
  await admin.call("POST", "/_legate/controls", { kind: "skill", skill: "desk" });
  slow.open();
  expect([endOf(await sent), upstream.requests]).toEqual([["REJECTED", "rejected"], []]);
});
