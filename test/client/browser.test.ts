import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { build } from "vite";
import { beforeAll, describe, expect, test } from "vitest";
import { signCard } from "../../src/keys/card-signature.js";
import { generateSigningJwk, importSigningKey } from "../../src/keys/signing-key.js";
import { answer, endless, mockAgent, silence } from "../support/mock-agent.js";
import { startLegate, WORDS } from "../support/sdk-servers.js";

const executablePath = process.env.PATH.split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);

describe.skipIf(!executablePath && !process.env.CI)("in a page (needs chromium on the PATH)", () => {
  let browser;
  let server;
  let bundle;
  beforeAll(async () => {
    const entry = fileURLToPath(new URL("../../dist/client/index.js", import.meta.url));
    const options = { write: false, lib: { entry, formats: ["es"], fileName: "client" } };
    [{ output: bundle }] = await build({ configFile: false, logLevel: "silent", build: options });
    browser = await chromium.launch({ executablePath });
    server = await startLegate();
    return () => Promise.all([browser.close(), server.close()]);
  });

  /** Runs `script` in a page of the agent's origin, where the client is `globalThis.legate`. */
  async function inPage(url, script, argument) {
    const page = await browser.newPage();
    await page.route(`${url}/app/*`, (route) => {
      const file = bundle.find(({ fileName }) => route.request().url().endsWith(`/${fileName}`));
      return route.fulfill({ contentType: file ? "text/javascript" : "text/html", body: file?.code ?? "<p>" });
    });
    await page.goto(`${url}/app/page`);
    await page.evaluate('import("./client.js").then((module) => { globalThis.legate = module; })');
    return page.evaluate(script, argument);
  }

  test("the bundle needs nothing from Node", () => {
    const modules = bundle.flatMap(({ moduleIds }) => moduleIds);
    expect(modules.filter((id) => /browser-external|undici|grpc-js/.test(id))).toEqual([]);
  });

  test.each(["JSONRPC", "HTTP+JSON"])("the client sends and streams over %s", async (binding) => {
    const script = async (options) => {
      const client = await legate.connect(location.origin, options);
      const chunks = [];
      for await (const { artifactUpdate } of client.stream("count"))
        chunks.push(artifactUpdate?.artifact.parts[0].text);
      const missing = await client.get("missing").catch((error) => error.code);
      return { text: (await client.send("hi")).text, chunks: chunks.filter(Boolean), missing };
    };
    const seen = await inPage(server.url, script, { token: server.token, bindings: [binding] });
    expect(seen).toEqual({ text: "echo hi", chunks: WORDS, missing: "TASK_NOT_FOUND" });
  });

  test("the client verifies a card, and refuses a redirect, a flood and silence", async () => {
    const mock = await mockAgent([
      answer("", 307, { location: "/moved" }),
      endless(" ".repeat(4096), "application/json"),
      silence,
    ]);
    const key = await importSigningKey(await generateSigningJwk("ES256"));
    mock.card = await signCard(mock.card, key);
    const script = async (keys) => {
      const client = await legate.connect(location.origin, { keys, maxBytes: 100_000 });
      const codeOf = (options) => client.send("hi", options).catch((error) => error.code);
      return [client.signer.kid, await codeOf(), await codeOf(), await codeOf({ timeout: 200 })];
    };
    expect(await inPage(mock.url, script, { keys: [key.publicJwk] })).toEqual([
      key.kid,
      "REDIRECTED",
      "TOO_LARGE",
      "TIMED_OUT",
    ]);
  });
});
