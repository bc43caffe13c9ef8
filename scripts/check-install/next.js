// Builds a Next.js app from the files in docs/web.md, with no Next.js configuration, and uses it in Chromium.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { freePort } from "../../test/support/postgres.js";
import { blocksIn, readPage, writeBlock } from "./pages.js";
import { run, running } from "./processes.js";

export const NEXT_PACKAGES =
  "next@16 react@19 react-dom@19 ai@6 @ai-sdk/react@3 zod@4 typescript @types/react @types/node@20";

/** What the page leaves to the reader. */
const ROUTE_IMPORTS = 'import agent from "../../../agent";\nimport { findUser } from "../../../login";\n';
const FILES = {
  "agent.ts": `import { agent, skill } from "legate";
    const greet = skill({ description: "Greet", effect: "read", run: (text, task) => task.caller.user + " said " + text });
    export default agent({ name: "Greeter", description: "Greets", version: "1.0.0", skills: { greet } });`,
  "login.ts": "export const findUser = async (cookie = '') => /user=(\\w+)/.exec(cookie)?.[1];",
  "app/layout.tsx":
    "export default ({ children }: { children: React.ReactNode }) => <html lang='en'><body>{children}</body></html>;",
};

export async function checkNext() {
  for (const { file, code } of blocksIn(readPage("web.md")))
    writeBlock({ file, code: file.endsWith("route.ts") ? ROUTE_IMPORTS + code : code });
  for (const [file, code] of Object.entries(FILES)) writeFileSync(file, code);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: "1", SITE_URL: url });
  console.log(run("npx next build"));
  await running(`npx next start --hostname 127.0.0.1 --port ${port}`, /Ready/, async () => {
    await sendMany(url);
    await usePages(url);
  });
}

/** Many large writes at once make SQLite's writer thread start, whose file a bundler could lose. */
async function sendMany(url) {
  const send = (text, cookie) =>
    fetch(`${url}/a2a/message:send`, {
      method: "POST",
      headers: { "a2a-version": "1.0", "content-type": "application/json", cookie },
      body: JSON.stringify({ message: { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text }] } }),
    });
  assert.equal((await send("Hello", "")).status, 401);
  const texts = Array.from({ length: 100 }, (_, index) => "x".repeat(index % 25 === 0 ? 2_000_000 : 1));
  const answers = await Promise.all(texts.map(async (text) => (await send(text, "user=bob")).json()));
  assert.deepEqual(
    answers.map((answer) => answer.task?.artifacts[0].parts[0].text.length ?? answer),
    texts.map((text) => `bob said ${text}`.length),
  );
}

async function usePages(url) {
  const browser = await chromium.launch({ executablePath: run("command -v chromium").trim() });
  try {
    const page = await browser.newPage();
    await page.context().addCookies([{ name: "user", value: "ada", url }]);
    await page.goto(url, { waitUntil: "networkidle" });
    await page.getByRole("textbox").fill("hello");
    await page.keyboard.press("Enter");
    await page.getByText("ada said hello").waitFor();
    await page.reload();
    await page.getByText("ada said hello").waitFor();

    // Next.js removes a path's trailing slash.
    await page.goto(`${url}/a2a/console/`);
    await page.getByRole("heading").first().waitFor();
  } finally {
    await browser.close();
  }
}
