import assert from "node:assert/strict";
import { skill } from "legate";
import { agentOf, end } from "./stage.js";

process.env.SITE_URL = "https://example.com";
const findUser = async (cookie?: string) => cookie?.replace("user=", "");
const agent = agentOf({
  who: skill({ description: "Name the caller", effect: "read", run: (_, { caller }) => caller.user }),
});
// web.md: app.legate ??= mount(

const request = new Request("https://example.com/a2a/message:send", {
  method: "POST",
  headers: { "a2a-version": "1.0", "content-type": "application/json", cookie: "user=ada" },
  body: JSON.stringify({ message: { messageId: "1", role: "ROLE_USER", parts: [{ text: "Who?" }] } }),
});
assert.match(await (await handle(request)).text(), /"text":"ada"/);
end();
