/** The built command, and what a crash does to it. */
import { describe, expect, test, vi } from "vitest";
import { legate, paste, project } from "../support/command.js";
import { createIssuer } from "../support/issuer.js";
import { restCaller, textOf } from "../support/rest.js";
import { endOf, startUpstream } from "../support/upstream.js";

test("legate guard needs only an address and an effect class", async () => {
  const { url } = await startUpstream();
  const folder = project();
  const line = await legate(folder, "guard", url, "--effect", "read", "--listen", "0").printed(/curl .*(\\\n.*)*\n/);
  expect(JSON.stringify(await paste(line))).toContain("echo ");
  const { code, stderr } = await legate(folder, "guard", url, "--effect", "wrte").ended;
  expect([code, stderr]).toEqual([1, expect.stringContaining("external_write")]);
});

describe("legate serve with no agent file, when it is killed", () => {
  async function start(effect) {
    const [upstream, issuer] = [await startUpstream(), await createIssuer()];
    const peers = { desk: { url: upstream.url, effect, unsigned: true } };
    const config = { listen: 0, auth: { issuers: [issuer.config] }, peers, gateway: { desk: {} } };
    const folder = project({ "legate.yaml": JSON.stringify(config) });
    let running, url;
    async function restart() {
      running?.child.kill("SIGKILL");
      await running?.ended;
      running = legate(folder, "serve");
      url = await running.printed(/http:\/\/127\.0\.0\.1:\d+/);
    }
    await restart();
    return { upstream, restart, caller: restCaller(() => url, await issuer.token()) };
  }

  test("reattaches to a task that it knew of, and leaves unknown one that the agent had not named", async () => {
    const { upstream, restart, caller } = await start("write");
    const [known, unnamed] = [await caller.start("hold"), await caller.start("slow")];
    await vi.waitFor(
      async () => expect([upstream.requests.length, (await caller.get(known.id)).artifacts.length]).toEqual([2, 1]),
      5000,
    );
    await restart();
    expect(endOf(await caller.until(unnamed.id, "FAILED"))).toEqual(["FAILED", "unknown"]);
    upstream.release();
    expect(textOf((await caller.until(known.id, "COMPLETED")).artifacts[0])).toBe("one two three");
    expect(upstream.requests).toHaveLength(2);
  });

  test("asks an agent that only reads again, under the same message id", async () => {
    const { upstream, restart, caller } = await start("read");
    await caller.start("slow");
    await vi.waitFor(() => expect(upstream.requests).toHaveLength(1), 5000);
    await restart();
    await vi.waitFor(() => expect(upstream.requests).toHaveLength(2), 10_000);
    expect(upstream.requests[1].message.messageId).toBe(upstream.requests[0].message.messageId);
  });
});
