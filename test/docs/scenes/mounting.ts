import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
// @ts-expect-error Express comes without types
import express from "express";
import fastify from "fastify";
import { Hono } from "hono";
import { skill } from "legate";
import { connect } from "legate/client";
import { agentOf, end } from "./stage.js";

declare module "node:http" {
  interface IncomingMessage {
    user?: { id: string };
  }
}

// One listener stands for each app in turn, and its login has already run.
let current: RequestListener = () => {};
const site = createServer((request, response) => current(Object.assign(request, { user: { id: "ada" } }), response));
await once(site.listen(0, "127.0.0.1"), "listening");
const origin = { site: `http://127.0.0.1:${(site.address() as { port: number }).port}` };

async function answersThrough(listener: RequestListener) {
  current = listener;
  assert.equal((await (await connect(`${origin.site}/a2a`)).send("Who?")).text, "ada");
}

const agent = agentOf({
  who: skill({ description: "Name the caller", effect: "read", run: (_, { caller }) => caller.user }),
});
// deployment.md: await mount(agent

{
  const app: RequestListener = (_request, response) => response.end();
  const createServer = (listener: RequestListener) => (current = listener);
  // deployment.md: createServer(
  await answersThrough(current);
}
{
  const app = express();
  const login = (_request: IncomingMessage, _response: unknown, next: () => void) => next();
  // deployment.md: app.use(login)
  await answersThrough(app);
}
{
  const app = fastify();
  // deployment.md: app.register(
  await app.ready();
  await answersThrough(app.routing);
}
{
  const app = new Hono();
  // deployment.md: legate.fetch(c.req.raw)
  current = getRequestListener(app.fetch);
  assert.equal((await connect(`${origin.site}/a2a`)).card.name, agent.name);
}
end();
