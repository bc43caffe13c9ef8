import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { skill } from "legate";
import { loadConfig, serve } from "legate/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import incident from "../../../examples/incident/agent.js";
import { executablePath, faultsOn, PHONE, useBrowser } from "../../support/browser.js";
import { agentOf } from "../../support/server.js";

/** A development server that can be restarted on the same port and store. */
async function start(agent, settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), "playground-"));
  const config = { ...settings, log: { level: "silent" }, store: `sqlite:${folder}/legate.db` };
  let server = await serve(agent, { ...config, listen: "127.0.0.1:0" });
  const { url, developmentKeys: keys } = server;
  onTestFinished(async () => {
    await server.close();
    rmSync(folder, { recursive: true });
  });
  const post = (path, key) =>
    fetch(url + path, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: "{}",
    });
  async function legate(args, input = "") {
    const env = { ...process.env, LEGATE_TOKEN: args[0] === "chat" ? keys.caller : keys.approver };
    const running = promisify(execFile)(process.execPath, [resolve("dist/cli/main.js"), ...args], { cwd: folder, env });
    running.child.stdin.end(input);
    return (await running).stdout;
  }
  async function restart() {
    await server.close();
    server = await serve(agent, { ...config, listen: new URL(url).host });
  }
  return { url, keys, link: server.consoleLink(), post, legate, restart };
}

const REPORT = [
  "# Offers\n\n**bold** <b id=injected>markup</b> ![pixel](/pixel.png) [site](/elsewhere)\n\n",
  ...Array.from({ length: 60 }, (_, line) => `- line ${line}\n`),
  "\nThe end",
];

const buy = skill({
  description: "Buys",
  effect: "read",
  async run(_, task) {
    const { offer } = await task.ask("offer", "Which offer?", {
      schema: z.object({ offer: z.enum(["north", "south"]), count: z.int().min(1) }),
    });
    await task.stream("report", async function* () {
      yield* REPORT;
      yield ` for ${offer}`;
    });
  },
});

describe.skipIf(!executablePath)("the playground", { timeout: 60_000 }, () => {
  const { open } = useBrowser();

  async function openChat(link) {
    const page = await open(link);
    await page.getByRole("link", { name: "Playground", exact: true }).click();
    return page;
  }

  test("a chat outlasts a reload and a restart, asks with a form, and follows a safely rendered report", async () => {
    const server = await start(agentOf({ buy }));
    const page = await openChat(server.link);
    await page.evaluate("delete Crypto.prototype.randomUUID");
    await page.getByLabel("Message").fill("A keyboard");
    await page.button("Send").dblclick();
    await page.sees("Which offer?");
    await page.reload();
    await page.sees("A keyboard");
    expect(await page.locator(".turn").count()).toBe(1);

    await server.restart();
    await page.getByLabel("offer").selectOption({ label: "north" });
    await page.getByLabel("count").fill("0");
    await page.button("Send").click();
    await page.sees("The last answer did not fit");
    expect(await page.getByLabel("count").inputValue()).toBe("0");
    await page.getByLabel("count").fill("1");
    await page.button("Send").click();
    await page.sees("Completed");
    const log = page.getByRole("log");
    expect(await log.locator("strong").innerText()).toBe("bold");
    expect(await log.locator("li").count()).toBe(60);
    expect(await log.locator(".markdown :is(a, img, #injected)").count()).toBe(0);
    const [frame, end] = [await log.boundingBox(), await log.getByText("The end for north").boundingBox()];
    expect(end.y).toBeLessThan(frame.y + frame.height);

    await page.getByLabel("Message").fill("A mouse");
    await page.keyboard.press("Enter");
    await page.getByLabel("offer").waitFor();
    await server.restart();
    const id = (await log.getByRole("link").last().getAttribute("href")).split("/").at(-1);
    expect((await server.post(`/_legate/tasks/${id}/cancel`, server.keys.approver)).status).toBe(200);
    await page.sees("An operator canceled the task");
  });

  test("an approval links to its page, and the chat is still there afterwards", async () => {
    const server = await start(
      agentOf({ wipe: skill({ description: "Wipes", effect: "destructive", run: () => "Wiped" }) }),
    );
    const page = await openChat(server.link);
    await page.getByLabel("Message").fill("Everything");
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "Review the approval" }).click();
    await page.act("Approve");
    await page.getByRole("link", { name: "Playground", exact: true }).click();
    await page.getByRole("log").getByText("Wiped").waitFor();
    expect(await page.getByRole("log").innerText()).not.toContain("waiting for approval");
  });

  test("replies keep their place after a restart, and only a skill's own task gets its messages", async () => {
    const hours = skill({ description: "Opening hours", effect: "read", reply: (day) => `${day} until five` });
    const nap = { description: "Sleeps", effect: "read", run: (_, task) => task.sleep("nap", 600_000) };
    const server = await start(agentOf({ hours, nap: skill(nap), listen: skill({ ...nap, inbox: true }) }));
    const page = await openChat(server.link);
    const said = { Monday: "hours", Sleep: "nap", Listen: "listen", More: "listen", Friday: "hours" };
    for (const [text, skillId] of Object.entries(said)) {
      await page.getByLabel("Message").fill(text);
      await page.getByLabel("Skill").selectOption(skillId);
      await page.button("Send").click();
      await page.locator(".from-you", { hasText: text }).waitFor();
    }
    await server.restart();
    await page.reload();
    await page.sees("Friday until five");
    const turns = [/^Monday\s+Monday until five/, /^Sleep\s+Working/, /^Listen\s+More\s+Working/, /^Friday/];
    expect(await page.locator(".turn").allInnerTexts()).toEqual(turns.map((text) => expect.stringMatching(text)));

    const chat = new URLSearchParams(page.url().split("?")[1]).get("chat");
    const headers = { authorization: `Bearer ${server.keys.approver}` };
    expect((await fetch(`${server.url}/_legate/console/replies?contextId=${chat}`, { headers })).status).toBe(403);
  });

  test("legate console gives a new link, and the incident example answers a sentence", async () => {
    const server = await start(incident, await loadConfig("examples/incident/legate.yaml"));
    expect(await server.legate(["chat", server.url], "Analyze incident INC-2048\n")).toContain("db.pool.max");
    expect((await server.post("/_legate/console/link", server.keys.caller)).status).toBe(403);

    const page = await openChat((await server.legate(["console", "--url", server.url])).trim());
    await page.button("Write text").click();
    await page.getByLabel("Message").fill("Analyze incident INC-2048");
    await page.keyboard.press("Enter");
    await page.sees("Completed");
    expect(await page.getByRole("log").innerText()).toContain("db.pool.max");
    expect(await page.getByRole("log").innerText()).not.toContain("probableCause");
    await page.setViewportSize(PHONE.viewport);
    expect((await page.getByRole("log").boundingBox()).height).toBeGreaterThan(450);
    expect(await faultsOn(page)).toEqual([]);

    await page.act("Sign out");
    await page.sees("legate console");
  });
});
