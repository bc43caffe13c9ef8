// A webhook receiver on raw sockets, since it shares the cores with the server.
import { once } from "node:events";
import { createServer } from "node:net";

const OK = Buffer.from("HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n");

/** Calls `received(path, head, body)` for each request, and answers it with 200. */
export async function startReceiver(received) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => {
    let text = "";
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    socket.setEncoding("latin1").on("data", (data) => {
      text += data;
      const start = text.indexOf("\r\n\r\n") + 4;
      if (start < 4 || text.length < start + Number(/^content-length: (\d+)/im.exec(text)[1])) return;
      socket.write(OK);
      received(text.slice("POST ".length, text.indexOf(" HTTP/")), text.slice(0, start), text.slice(start));
      text = "";
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
