import { onServer } from "./index.js";
import { legate } from "./legate.js";

/** A subject that starts `upstream`, puts a gateway in front of it, and has `measure` take the gateway's figures. */
export const throughGateway = (upstream, { effect, config }, measure) =>
  onServer(upstream, ({ port }, options) => {
    const peers = { bench: { url: `http://127.0.0.1:${port}`, effect, unsigned: true } };
    const gateway = { bench: { scopes: ["bench.run"] } };
    return onServer(legate({ agent: null, config: { ...config, peers, gateway } }), measure)(options);
  });
