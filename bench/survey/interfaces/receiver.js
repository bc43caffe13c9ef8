import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Emits each webhook delivery under the token that it was registered with. */
export const deliveries = new EventEmitter();

const server = createServer(async (request, response) => {
  deliveries.emit(request.headers["a2a-notification-token"], await json(request));
  response.end();
});
await once(server.listen(0, "127.0.0.1").unref(), "listening");

export const RECEIVER_URL = `http://127.0.0.1:${server.address().port}`;
