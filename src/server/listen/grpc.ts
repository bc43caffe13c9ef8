import http2, { type Http2Session, type ServerHttp2Stream } from "node:http2";
import { createGrpcListener } from "../../bindings/grpc.js";
import { HEALTH_CHECK } from "../../bindings/grpc-health.js";
import type { Address } from "../../config/index.js";
import { KEEP_ALIVE_MS, type ListenSettings, limitConnections, type OpenPort, openPort, tlsOptions } from "./port.js";

/** After this much silence, a gRPC connection accepts no new calls, and closes once its streams have ended. */
const IDLE_GRPC_MS = 300_000;

export function listenGrpc(settings: ListenSettings, address: Address): Promise<OpenPort> {
  const secure = tlsOptions(settings);
  const options = {
    // In MB. Streams have backpressure, but a single response can be as large as a task's whole output.
    maxSessionMemory: 4096,
    settings: settings.maxConnections ? { maxConcurrentStreams: settings.maxConnections } : {},
    // With heartbeats off, only TCP keep-alive can detect that the client of an idle stream is gone.
    keepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_MS,
  };
  const server = secure ? http2.createSecureServer({ ...options, ...secure }) : http2.createServer(options);
  const connections = limitConnections(server, settings);
  const sessions = new Set<Http2Session>();
  const { heartbeatMs } = settings.endpoint;
  const serve = createGrpcListener(settings.endpoint, settings.requestTimeoutMs);
  server.on("session", (session: Http2Session) => {
    const trusted = settings.trusts?.(session.socket.remoteAddress ?? "") !== false;
    let calls = 0;
    const onEnd = () => calls--;
    const unused = setTimeout(() => session.destroy(), settings.headersTimeoutMs);
    const beat = () => {
      if (calls === 0 || session.destroyed) return;
      // Resets the idle timer: an idle session is closed, and a closed session cannot send PINGs for its open calls.
      session.setTimeout(IDLE_GRPC_MS);
      session.ping(() => {});
    };
    const heartbeat = heartbeatMs ? setInterval(beat, heartbeatMs).unref() : undefined;
    sessions.add(session);
    connections.watch(session.socket, () => calls > 0);
    session.once("stream", () => clearTimeout(unused));
    session.on("stream", (stream: ServerHttp2Stream, headers) => {
      if (!trusted && headers[":path"] !== HEALTH_CHECK) return session.destroy();
      calls++;
      stream.on("close", onEnd);
      serve(stream, headers);
    });
    // With no calls, destroy it: `close` would wait forever for a client that never finishes its headers.
    session.setTimeout(IDLE_GRPC_MS, () => (calls > 0 ? session.close() : session.destroy()));
    session.on("close", () => {
      clearTimeout(unused);
      clearInterval(heartbeat);
      sessions.delete(session);
    });
  });
  return openPort({ server, connections, address }, settings, () => {
    for (const session of sessions) session.close();
  });
}
