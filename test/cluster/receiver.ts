import { json } from "node:stream/consumers";
import { loopback } from "../support/loopback.js";

/** Takes webhooks, and refuses every 25th request, so that deliveries are also retried. */
export async function startReceiver() {
  const inboxes = new Map();
  const { url, seen } = await loopback(async (request, response) => {
    const refused = seen.requests % 25 === 0;
    const event = await json(request).catch(() => undefined);
    const id = Number(String(request.headers["legate-delivery"]).split(".")[1]);
    if (event && !refused) inboxes.get(request.url.slice(1))?.push({ id, event });
    response.writeHead(event && !refused ? 204 : 503).end();
  });
  return {
    url,
    /** A webhook for one task. `received` grows until `close()`. */
    open(name) {
      const received = [];
      inboxes.set(name, received);
      return { config: { url: `${url}/${name}` }, received, close: () => inboxes.delete(name) };
    },
  };
}
