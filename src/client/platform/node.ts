/** The client's network in Node. It uses undici's dispatch API through egress, which is much faster than `fetch`. */
import { createEgress } from "../../egress/index.js";
import type { Platform, Transport } from "../transport.js";
import { checkTls } from "./tls.js";

export const platform: Platform = {
  createNetwork({ tls, plaintext }) {
    checkTls(tls);
    const egress = createEgress();
    const transports = new Map<string, Transport>();
    return {
      transport(origin) {
        const transport = transports.get(origin) ?? egress.configured(origin, { tls, plaintext });
        transports.set(origin, transport);
        return transport;
      },
      close: () => egress.close(),
    };
  },
  loadGrpc: () => import("@grpc/grpc-js"),
};
