import { fileURLToPath } from "node:url";
import { serve } from "legate/server";
import { build, preview } from "vite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import support from "../../examples/assistant/agent.js";
import { mockModel } from "../../examples/assistant/model.js";
import { refunds } from "../../examples/assistant/shop.js";
import { freePort } from "../docs/scenes/stage.js";
import { executablePath, faultsOn, useBrowser } from "../support/browser.js";
import { scratchFolder } from "../support/loopback.js";
import { latch } from "../support/server.js";
import { newStore } from "../support/stores.js";

/** Makes the model stop before a word of its first answer, until the returned latch is opened. */
function holdModelBefore(word) {
  const held = latch();
  const { doStream } = mockModel;
  const transform = async (part, controller) => {
    if (part.delta === word) await held;
    controller.enqueue(part);
  };
  vi.spyOn(mockModel, "doStream").mockImplementationOnce(async (options) => ({
    stream: (await doStream(options)).stream.pipeThrough(new TransformStream({ transform })),
  }));
  return held;
}

/** Serves the example's agent, and builds and serves its page on another origin. */
async function startExample() {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server = await serve(support, {
    ...(await newStore()),
    listen: "127.0.0.1:0",
    log: { level: "error" },
    cors: { origins: [url] },
    auth: { authenticate: ({ headers }) => ({ agent: headers.authorization.slice(7), scopes: ["legate.approve"] }) },
  });
  onTestFinished(() => server.close());
  vi.stubEnv("VITE_AGENT_URL", server.url).stubEnv("VITE_AGENT_KEY", "customer");
  const root = fileURLToPath(new URL("../../examples/assistant/chat", import.meta.url));
  const config = { root, configFile: false, logLevel: "error", build: { outDir: scratchFolder(), minify: false } };
  const { output } = await build(config);
  const site = await preview({ ...config, preview: { host: "127.0.0.1", port, strictPort: true } });
  onTestFinished(() => site.close());
  return { url, server, modules: output.flatMap(({ moduleIds = [] }) => moduleIds) };
}

describe.skipIf(!executablePath && !process.env.CI)("the example's chat page (needs chromium on the PATH)", () => {
  const { open } = useBrowser();

  test("streams, survives a reload in mid stream, and shows the approval and then the result", async () => {
    const held = holdModelBefore(" that");
    const { url, server, modules } = await startExample();
    expect(modules.filter((id) => /browser-external|undici|grpc-js/.test(id))).toEqual([]);
    const page = await open(url);
    const lines = () => page.getByRole("log").locator("p").allTextContents();
    await page.getByLabel("Message").fill("Please refund A-1001");
    await page.button("Send").click();
    await page.sees("Let me look up");

    await page.reload();
    await page.button("Cancel").waitFor();
    await expect.poll(lines).toEqual(["Please refund A-1001", "Let me look up"]);
    held.open();
    await page.sees("Waiting for approval");
    await page.reload();
    await page.button("Cancel").waitFor();
    const id = (await page.getByText("Waiting for approval").textContent()).split(" ").at(-1);
    expect(refunds.size).toBe(0);

    const approver = { method: "POST", headers: { authorization: "Bearer manager" } };
    expect((await fetch(`${server.url}/_legate/approvals/${id}/approve`, approver)).status).toBe(200);
    await page.button("Cancel").waitFor({ state: "hidden" });
    expect(await lines()).toEqual([
      "Please refund A-1001",
      "Let me look up that order.",
      'findOrder {"order":"A-1001"} → {"order":"A-1001","item":"Kettle","cents":4900}',
      "I will ask for a refund.",
      'refund {"order":"A-1001","cents":4900} → {"refunded":4900}',
      "Your refund is on its way.",
    ]);
    expect([[...refunds.values()], mockModel.doStreamCalls.length]).toEqual([[4900], 3]);
    expect(await faultsOn(page)).toEqual([]);
  }, 60_000);

  test("a correction during the approval replaces it, and only the new amount is paid", async () => {
    refunds.clear();
    const { url, server } = await startExample();
    const page = await open(url);
    const lines = () => page.getByRole("log").locator("p").allTextContents();
    for (const [text, reply] of [
      ["Please refund A-1001", '"cents":4900} → …'],
      ["Actually, make it 50", '"cents":50} → …'],
    ]) {
      await page.getByLabel("Message").fill(text);
      await page.button("Send").click();
      await expect
        .poll(async () => (await lines()).slice(-2), { timeout: 10_000 })
        .toEqual([expect.stringContaining(reply), expect.stringContaining("Waiting for approval")]);
    }
    await page.reload();
    await page.button("Cancel").waitFor();
    const id = (await page.getByText("Waiting for approval").textContent()).split(" ").at(-1);
    const headers = { authorization: "Bearer manager" };
    const { approvals } = await (await fetch(`${server.url}/_legate/approvals`, { headers })).json();
    expect(approvals.map((approval) => approval.id)).toEqual([id]);

    await fetch(`${server.url}/_legate/approvals/${id}/approve`, { method: "POST", headers });
    await page.button("Cancel").waitFor({ state: "hidden" });
    expect((await lines()).slice(4)).toEqual([
      'refund {"order":"A-1001","cents":4900} → …',
      "Actually, make it 50",
      expect.stringMatching(/^refund … → .*did not begin/),
      "I will ask for a refund.",
      'refund {"order":"A-1001","cents":50} → {"refunded":50}',
      "Your refund is on its way.",
    ]);
    expect([...refunds.values()]).toEqual([50]);
  }, 60_000);
});
