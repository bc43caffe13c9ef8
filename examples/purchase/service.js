// A small shop with a payment service, in memory. Run it with `node examples/purchase/service.js`.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const OFFERS = {
  keyboard: [
    { id: "north", seller: "North Supply", cents: 4900 },
    { id: "outlet", seller: "Outlet, always sold out", cents: 3500 },
    { id: "gilded", seller: "Gilded Keys, over the card's limit", cents: 250_000 },
  ],
};

/** With `deduplicate`, a PUT that repeats a key gets the first answer again, as at most payment providers. */
export async function startService({ port = 0, deduplicate = true, report = () => {} } = {}) {
  const books = { charges: [], refunds: [], orders: [] };

  async function answer(request) {
    const [, name, key] = request.url.split("/");
    if (name === "offers") return [200, Object.hasOwn(OFFERS, key) ? OFFERS[key] : []];
    if (!Object.hasOwn(books, name)) return [404, "Not found"];
    const body = request.method === "PUT" ? await json(request) : undefined;
    const earlier = books[name].find((entry) => entry.key === key);
    if (!body || (earlier && deduplicate)) return [200, earlier ?? null];
    if (name === "charges" && body.cents > 100_000) return [402, "The card was declined"];
    if (name === "orders" && body.offer === "outlet") return [410, "The offer is sold out"];
    const entry = { ...body, key, id: `${name.slice(0, -1)}-${books[name].length + 1}` };
    books[name].push(entry);
    report(entry);
    return [200, entry];
  }

  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request).catch(() => [400, "The body must be JSON"]);
    response.writeHead(status).end(status === 200 ? JSON.stringify(body) : body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    ...books,
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

if (process.argv[1] === import.meta.filename) {
  console.log(`The shop is on ${(await startService({ port: 4200, report: console.log })).url}`);
}
