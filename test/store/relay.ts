import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A TCP relay in front of a test's PostgreSQL, which fails as networks do. */
export async function relay(store: string) {
  const target = new URL(store);
  const sockets = new Set();
  const faults = {
    /** `refusing` closes every connection, and `silent` swallows all that is sent on any. */
    state: "open" as "open" | "refusing" | "silent",
    /** Called with what a client sends. It may give `lose answer`, or `hold` to keep it back until `release()`. */
    sent: (_data: Buffer): string | undefined => undefined,
    release: async () => {},
    url: "",
    drop() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (faults.state === "refusing") return void client.destroy();
    const database = connect({ port: Number(target.port), host: "127.0.0.1", noDelay: true });
    let fate: string | undefined;
    for (const socket of [client, database]) {
      sockets.add(socket);
      socket.on("error", () => {});
      socket.on("close", () => {
        sockets.delete(socket);
        if (fate !== "hold") for (const side of [client, database]) side.destroy();
      });
    }
    client.on("data", (data) => {
      fate ??= faults.sent(data);
      if (fate === "hold") {
        client.destroy();
        faults.release = async () => void (await once(database.end(data), "close"));
      } else if (faults.state !== "silent") database.write(data);
    });
    database.on("data", (data) => {
      if (fate === "lose answer") client.destroy();
      else if (faults.state !== "silent" && !client.destroyed) client.write(data);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    faults.drop();
  });
  faults.url = store.replace(`:${target.port}/`, `:${server.address().port}/`);
  return faults;
}

/** Makes the relay treat the next message that holds `text` in this way. */
export function onNext(faults, text: string, fate: () => string | undefined) {
  faults.sent = (data) => {
    if (!data.includes(text)) return undefined;
    faults.sent = () => undefined;
    return fate();
  };
}
