/** Connections through an HTTP proxy. Errors can reach callers, so they do not name the proxy. */
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { isIP, type Socket } from "node:net";
import type { SecureContext } from "node:tls";
import type { Dial } from "./address-check.js";
import { bracket, unbracket } from "./addresses.js";
import type { RequestDispatcher } from "./dispatch.js";
import { EgressError } from "./errors.js";
import type { HttpProxy } from "./proxy-variables.js";

const CONNECT_TIMEOUT_MS = 10_000;

const authorize = ({ credentials }: HttpProxy) =>
  credentials === undefined ? {} : { "proxy-authorization": `Basic ${Buffer.from(credentials).toString("base64")}` };

/** An IP address is never sent as a server name. */
const serverName = ({ url }: HttpProxy) => (isIP(unbracket(url.hostname)) ? "" : url.hostname);

/** Tunnels to the first of the addresses that the proxy can reach, and verifies the certificate for the host name. */
export const dialThrough =
  (proxy: HttpProxy, secureContext?: SecureContext): Dial =>
  async ({ hostname, port, addresses }) => {
    const { buildConnector } = await import("undici");
    const httpSocket = await openFirstTunnel(proxy, addresses, port).catch((error) => {
      const message = `The request to https://${bracket(hostname)}:${port} failed (${error.message})`;
      // Marked as a failure to connect, which tells a client that nothing was sent.
      throw new EgressError("UNREACHABLE", message, { cause: Object.assign(error, { syscall: "connect" }) });
    });
    const target = { protocol: "https:", hostname, host: bracket(hostname), port: `${port}`, httpSocket };
    return new Promise((resolve, reject) => {
      buildConnector({ secureContext })(target, (error, socket) => (error ? reject(error) : resolve(socket)));
    });
  };

async function openFirstTunnel(proxy: HttpProxy, [address = "", ...others]: string[], port: number): Promise<Socket> {
  const tunnel = openTunnel(proxy, `${bracket(address)}:${port}`);
  return others.length === 0 ? tunnel : tunnel.catch(() => openFirstTunnel(proxy, others, port));
}

function openTunnel(proxy: HttpProxy, target: string): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const request = (proxy.url.protocol === "https:" ? secureRequest : plainRequest)(proxy.url, {
      method: "CONNECT",
      path: target,
      headers: { host: target, ...authorize(proxy) },
      servername: serverName(proxy),
      agent: false,
    });
    const late = () => request.destroy(Object.assign(new Error("timed out"), { code: "ETIMEDOUT" }));
    const timer = setTimeout(late, CONNECT_TIMEOUT_MS).unref();
    request.on("socket", (socket) => socket.unref());
    request.on("connect", ({ statusCode = 0 }, socket) => {
      clearTimeout(timer);
      if (statusCode >= 200 && statusCode < 300) return resolve(socket.ref());
      socket.destroy();
      const advice = statusCode === 407 ? ": check the user name and password in HTTPS_PROXY" : "";
      reject(new Error(`the proxy answered ${statusCode}${advice}`));
    });
    request.on("error", ({ code }: NodeJS.ErrnoException) => {
      clearTimeout(timer);
      reject(new Error(`the proxy cannot be reached: ${code}`));
    });
    request.end();
  });
}

/** Plain HTTP is forwarded, not tunnelled, since most proxies allow tunnels only to port 443. */
export const forwardThrough = (proxy: HttpProxy, agent: RequestDispatcher): RequestDispatcher => ({
  dispatch({ origin, path, headers, ...options }, handler) {
    const forwarded = {
      ...options,
      origin: proxy.url.origin,
      servername: serverName(proxy) || undefined,
      path: `${origin}${path}`,
      headers: { ...(headers as Record<string, string>), host: new URL(`${origin}`).host, ...authorize(proxy) },
    };
    return agent.dispatch(forwarded, handler);
  },
});
