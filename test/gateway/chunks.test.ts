/** The way in which an agent's event stream is read. */
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { createEgress } from "../../src/egress/index.js";
import { loopback } from "../support/loopback.js";

async function streamOf(listener) {
  const { url } = await loopback(listener);
  const egress = createEgress();
  onTestFinished(() => egress.close());
  return (await egress.configured(url).stream(url, { maxBytes: Infinity })).body;
}

test("a reader that pauses holds the server back, and still gets every byte", async () => {
  const [piece, pieces] = [Buffer.alloc(2 ** 20), 48];
  let written = 0;
  const body = await streamOf(async (_, response) => {
    for (; written < pieces; written++) if (!response.write(piece)) await once(response, "drain");
    response.end();
  });
  await sleep(200);
  expect(written).toBeLessThan(pieces / 2);
  let size = 0;
  for await (const chunk of body) size += chunk.length;
  expect(size).toBe(pieces * piece.length);
});

test("what came before a broken connection is read before the error", async () => {
  const body = await streamOf((_, response) => response.write("first", () => response.destroy()));
  await sleep(50);
  expect(String((await body.next()).value)).toBe("first");
  await expect(body.next()).rejects.toMatchObject({ code: "UNREACHABLE" });
});

test("leaving the loop ends the response", async () => {
  let closed: Promise<unknown>;
  const body = await streamOf((_, response) => {
    closed = once(response, "close");
    response.write("first");
  });
  for await (const _ of body) break;
  await expect(closed).resolves.toEqual([]);
});
