import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import express from "express";
import Fastify from "fastify";
import { Hono } from "hono";
import { skill } from "legate";
import { connect } from "legate/client";
import { mount } from "legate/server";
import { pino } from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { signRequest } from "../../src/keys/request-signature.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import { loopback } from "../support/loopback.js";
import { events, message } from "../support/rest.js";
import { agentOf, latch } from "../support/server.js";
import { newStore } from "../support/stores.js";

const userOf = (request) => /session=(\w+)/.exec(request.headers.cookie ?? "")?.[1];

/** A Fetch API request cannot carry the app's user, so that app reads the cookie here. */
function authenticate({ request, headers }) {
  const user = request.socket.remoteAddress ? request.user : userOf({ headers });
  return user && { agent: "web", user };
}

/** Each app logs a user in by its own means, has a page of its own, and gives Legate everything under /a2a. */
const APPS = {
  "node:http": (legate) => (request, response) => {
    request.user = userOf(request);
    if (request.url.startsWith("/a2a/")) legate.handle(request, response);
    else response.end("home");
  },
  Express: (legate) =>
    express()
      .use((request, _, next) => {
        request.user = userOf(request);
        next();
      })
      .use("/a2a", legate.handle)
      .use(express.json())
      .get("/", (_, response) => response.send("home")),
  async Fastify(legate) {
    const app = Fastify().get("/", () => "home");
    app.addHook("onRequest", async (request) => {
      request.raw.user = userOf(request);
    });
    app.register(async (scope) => {
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser("*", (_request, _body, done) => done(null));
      scope.all("/a2a/*", (request, reply) => legate.handle(request.raw, reply.hijack().raw));
    });
    await app.ready();
    return app.routing;
  },
  Hono(legate) {
    const app = new Hono().get("/", (c) => c.text("home"));
    app.all("/a2a/*", ({ env }) => {
      env.incoming.user = userOf(env.incoming);
      legate.handle(env.incoming, env.outgoing);
      return RESPONSE_ALREADY_SENT;
    });
    return getRequestListener(app.fetch, { overrideGlobalObjects: false });
  },
  "Hono, through fetch"(legate) {
    const app = new Hono().get("/", (c) => c.text("home")).all("/a2a/*", (c) => legate.fetch(c.req.raw));
    return getRequestListener(app.fetch, { overrideGlobalObjects: false });
  },
};

async function mounted(makeApp, { auth = {}, held = Promise.resolve() } = {}) {
  const server = createServer();
  const { url } = await loopback(server);
  const greet = skill({
    description: "Greets",
    effect: "read",
    async run(_, task) {
      await task.progress("thinking");
      await held;
      return `Hello, ${task.caller.user}`;
    },
  });
  const logs = [];
  const legate = await mount(agentOf({ greet }), {
    ...(await newStore()),
    publicUrl: `${url}/a2a`,
    logger: pino({}, { write: (line) => logs.push(line) }),
    auth: { authenticate, ...auth },
  });
  onTestFinished(legate.close);
  server.on("request", await makeApp(legate));
  const post = (path, headers, body = JSON.stringify({ message: message() })) =>
    fetch(`${url}/a2a${path}`, {
      method: "POST",
      headers: { "a2a-version": "1.0", "content-type": "application/json", ...headers },
      body,
    });
  return { url, post, logs };
}

const ada = { cookie: "session=ada" };

describe.each(Object.keys(APPS))("mounted in %s", (name) => {
  test("takes the app's login as the caller, and leaves the app's own routes alone", async () => {
    const { url, post } = await mounted(APPS[name]);
    const { task } = await (await post("/message:send", ada)).json();
    expect(task.artifacts[0].parts).toEqual([{ text: "Hello, ada" }]);
    expect((await post(`/tasks/${task.id}:cancel`, { cookie: "session=bob" }, "{}")).status).toBe(404);
    expect((await post("/message:send")).status).toBe(401);
    expect(await (await fetch(url)).text()).toBe("home");
    const { card } = await connect(`${url}/a2a`);
    expect(card.supportedInterfaces.map((face) => face.url)).toEqual([`${url}/a2a/rpc`, `${url}/a2a`]);
  });

  test("streams events as they happen", async () => {
    const held = latch();
    const { post } = await mounted(APPS[name], { held });
    const states = [];
    for await (const { statusUpdate } of events(await post("/message:stream", ada))) {
      if (statusUpdate?.status.message) held.open();
      if (statusUpdate) states.push(statusUpdate.status.state);
    }
    expect(states).toEqual(["TASK_STATE_WORKING", "TASK_STATE_WORKING", "TASK_STATE_COMPLETED"]);
  });

  test("verifies a signature over the whole path and the body as sent", async () => {
    const key = await importSigningKey(await generateSigningJwk());
    const { url, post } = await mounted(APPS[name], {
      auth: { signatures: { required: true, keys: { keys: [key.publicJwk] } } },
    });
    const body = JSON.stringify({ message: message() }, null, 2);
    const signed = (path) =>
      signRequest({ method: "POST", url: url + path, headers: {}, body: Buffer.from(body) }, key);
    expect((await post("/message:send", { ...ada, ...(await signed("/a2a/message:send")) }, body)).status).toBe(200);
    expect((await post("/message:send", { ...ada, ...(await signed("/message:send")) }, body)).status).toBe(401);
    expect((await post("/message:send", ada, body)).status).toBe(401);
  });
});

test("another site's page cannot act with the app's cookie", async () => {
  const { url, post } = await mounted(APPS.Express);
  expect(
    (await post("/message:send", { ...ada, origin: "https://other.example", "sec-fetch-site": "cross-site" })).status,
  ).toBe(403);
  expect((await post("/message:send", { ...ada, origin: url })).status).toBe(200);
});

test("a body parser ahead of Legate is named in the log", async () => {
  const { post, logs } = await mounted((legate) => express().use(express.json()).use("/a2a", legate.handle));
  expect((await post("/message:send", ada)).status).toBe(500);
  expect(logs.join()).toContain("ahead of the app's body parser");
});
