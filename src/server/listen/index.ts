import type { BoundAddresses } from "../../deployment/addresses.js";
import { listenHttp } from "./http.js";
import type { ListenOptions } from "./port.js";

export interface Listening extends BoundAddresses {
  /** Stops accepting, lets responses in flight finish within `graceMs`, then closes every connection. */
  close(): Promise<void>;
}

const HEADERS_TIMEOUT_MS = 20_000;

export async function listen(options: ListenOptions): Promise<Listening> {
  const { requestTimeoutMs = 60_000, graceMs = 2000 } = options;
  const headersTimeoutMs = Math.min(requestTimeoutMs, HEADERS_TIMEOUT_MS);
  const settings = { ...options, requestTimeoutMs, headersTimeoutMs, graceMs };
  const web = await listenHttp(settings);
  try {
    const grpc = options.grpc && (await (await import("./grpc.js")).listenGrpc(settings, options.grpc));
    let closing: Promise<unknown> | undefined;
    return {
      url: `${options.tls ? "https" : "http"}://${web.authority}`,
      grpcAddress: grpc?.authority,
      async close() {
        closing ??= Promise.all([web.close(), grpc?.close()]);
        await closing;
      },
    };
  } catch (error) {
    await web.close();
    throw error;
  }
}
