import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { skill } from "legate";
import { connect, type StreamResponse } from "legate/client";
import { agentOf, end, freePort, served } from "./stage.js";

const port = await freePort();
const app = `http://127.0.0.1:${port}`;
const audit = skill({ description: "Audit", effect: "read", run: (_, task) => task.ask("year", "Which year?") });
const server = await served(agentOf({ audit }), { egress: { allow: [app] } });
const origin = { app, orders: server.url };
const client = await connect(server.url);

const saved = new EventEmitter();
const save = (_taskId: string, event: StreamResponse) => saved.emit(event.statusUpdate?.status.state ?? "other");
const asked = once(saved, "TASK_STATE_INPUT_REQUIRED");

// webhooks.md: webhookReceiver({

await asked;

const { url, token } = await receiver.create();
const credentials = "for-the-ops-team";
// webhooks.md: client.addWebhook(
assert.equal((await client.getWebhook(task?.id ?? "", "ops")).url, url);
end();
