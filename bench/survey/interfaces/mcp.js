import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { bearing } from "./token.js";

/** Gives `use` the official MCP client as an interface, and closes it afterwards. */
export async function withMcp(url, use) {
  const client = new Client({ name: "survey", version: "1.0.0" });
  const requestInit = { headers: bearing() };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;

  async function send([{ text }, { data }]) {
    let result = await call(data.work, { ...data, text });
    while (result.state === "input_required")
      result = await call("legate_task", { taskId: result.taskId, question: result.question, answer: "1" });
    return { text: result.artifacts?.result ?? result.message };
  }
  try {
    return await use({ repeats: true, takesLarge: true, journals: true, answers: true, send });
  } finally {
    await client.close();
  }
}
