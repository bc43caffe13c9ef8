import fc from "fast-check";
import { expect, test } from "vitest";
import { edited, spoiled, target } from "../support/fuzz.js";
import { Refusal } from "../support/rest.js";
import { STORES } from "../support/stores.js";

const SCOPES = ["legate.admin", "legate.approve", "legate.view"];
const UUID = "01900000-0000-7000-8000-000000000000";

/** A valid call of each route. Its `id` and `name` go in the path. */
function callsFor({ done, unknown, signingIn, approval, key }) {
  const audit = { action: "task.end", task: done, allowed: "true", pageToken: `1.${UUID}.1` };
  const search = { q: "call", state: "TASK_STATE_COMPLETED", outcome: "completed", skill: "echo", pageSize: 1 };
  return [
    ["GET /tasks", { query: search }],
    ["GET /tasks", { query: { q: done, pageToken: UUID } }],
    ["GET /tasks/{id}", { id: done, query: { payloads: "true", after: 1000 } }],
    ["POST /tasks/{id}/cancel", { id: done }],
    ["POST /tasks/{id}/settle", { id: unknown, body: { happened: true, note: "Seen" } }],
    ["POST /tasks/{id}/credentials/{name}", { id: signingIn, name: "bank", body: { credential: "long enough" } }],
    ["GET /overview", { query: { range: "1h", pageToken: "1700000000000.1700000000000" } }],
    ["GET /approvals", { query: { pageToken: UUID } }],
    ["POST /approvals/{id}/approve", { id: UUID }],
    ["POST /approvals/{id}/deny", { id: approval, body: { reason: "No" } }],
    ["GET /audit", { query: audit }],
    ["GET /decisions", { query: audit }],
    ["POST /controls", { body: { kind: "caller", agent: "someone", user: "else" } }],
    ["POST /controls", { body: { kind: "credential", credential: "jti" } }],
    ["POST /controls", { body: { kind: "skill", skill: "typed" } }],
    ["DELETE /controls/{id}", { id: UUID }],
    ["POST /keys", { body: { agent: "new", scopes: ["legate.view"], expiresIn: "1d" } }],
    ["POST /keys/{id}/rotate", { id: key, body: { overlap: "1h" } }],
    ["DELETE /keys/{id}", { id: UUID }],
    ["GET /peers", { query: { skill: "a", tag: "b", mediaType: "text/plain", status: "active" } }],
    ["GET /peers/{name}", { name: "peer" }],
    ["POST /peers/{name}/approve", { name: "peer", body: { change: "c" } }],
    ["POST /peers/{name}/revoke", { name: "peer" }],
    ["GET /dead-letters", { query: { pageToken: UUID } }],
    ["POST /dead-letters/{id}/replay", { id: UUID }],
    ["GET /files/{id}", { id: UUID, query: { link: "1.mac" } }],
    ["POST /callbacks/{id}", { id: `${done}.name.mac`, body: { a: 1 } }],
    ["GET /sign-in/{id}", { id: `${done}.name.mac` }],
    ["GET /oauth/{name}/callback", { name: "bank", query: { state: "s", code: "c" } }],
    ["POST /console/session", { body: { token: "t" } }],
  ];
}

const escaped = (value) =>
  encodeURIComponent((typeof value === "string" ? value : `${JSON.stringify(value)}`).toWellFormed());

test.each(STORES)("no path, query or body breaks the /_legate API on %s", async (kind) => {
  const { server, survives } = await target({ kind, console: { link: {} } });
  const [owner, operator] = [await server.as(), await server.as({ agent: "ops", scopes: SCOPES })];
  const [done, unknown, signingIn, paying] = await Promise.all(
    ["echo", "lose", "login", "pay"].map((skill) => owner.send({ skill })),
  );
  const calls = callsFor({
    done: done.id,
    unknown: unknown.id,
    signingIn: signingIn.id,
    approval: paying.metadata.legate.approval.id,
    key: (await operator.call("POST", "/_legate/keys", { agent: "old" })).id,
  });

  async function attempt([route, { query, body, ...params }]) {
    const [method, template] = route.split(" ");
    const path = template.replace(/\{(\w+)\}/g, (_, name) => escaped(params[name]));
    const search = Object.entries(query ?? {}).map((pair) => pair.map(escaped).join("="));
    try {
      const caller = route.includes("credentials") ? owner : operator;
      await caller.call(method, `/_legate${path}?${search.join("&")}`, body);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return error.reason;
    }
  }

  const inputs = calls.flatMap(([route, valid]) => {
    const { id, query } = valid;
    const nearly = [
      id && edited(id).map((id) => ({ ...valid, id })),
      query?.pageToken && edited(query.pageToken).map((pageToken) => ({ query: { pageToken } })),
    ];
    return [spoiled(valid), ...nearly.filter(Boolean)].map((input) => fc.tuple(fc.constant(route), input));
  });
  const codes = await survives(fc.oneof(...inputs), attempt, 400);
  expect([...codes]).toEqual(expect.arrayContaining(["OK", "INVALID_PARAMS", "NOT_FOUND"]));
});
