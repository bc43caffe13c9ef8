import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** An HTTP API on loopback. `answer` gets the response, the request's body, and how many requests came before it. */
export async function api(answer) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    await answer(response, body, bodies.push(body) - 1);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}/`, bodies };
}

/** Wraps work, to find the most that ever ran at once. */
export function gauge() {
  const seen = {
    now: 0,
    most: 0,
    async around(work) {
      seen.most = Math.max(seen.most, ++seen.now);
      try {
        return await work();
      } finally {
        seen.now--;
      }
    },
  };
  return seen;
}

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
