import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Starts a server on loopback for the length of one test. */
export async function loopback(listener: RequestListener | Server, scheme = "http") {
  const server = typeof listener === "function" ? createServer(listener) : listener;
  const seen = { requests: 0 };
  server.on("request", () => seen.requests++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.closeAllConnections();
    return new Promise<void>((resolve) => server.close(() => resolve()));
  };
  onTestFinished(stop);
  const { port } = server.address() as AddressInfo;
  return { url: `${scheme}://127.0.0.1:${port}`, port, seen, stop };
}

/** Makes a folder that is removed after the test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "legate-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
