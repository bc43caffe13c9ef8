import type { IncomingMessage, ServerResponse } from "node:http";
import type { Agent } from "../agent/agent.js";
import { withPrevious } from "../agent/versions.js";
import { hasBody } from "../bindings/body.js";
import { refuse } from "../bindings/refuse.js";
import { ConfigError, parseConfig, type ServerConfig } from "../config/index.js";
import { openDeployment } from "../deployment/deployment.js";
import { restErrorBody } from "../protocol/error-body.js";
import { A2AError } from "../protocol/errors.js";
import { Closers } from "./closers.js";
import { createFetchHandler } from "./fetch-handler.js";
import { createHosts } from "./hosts.js";
import type { PreviousVersions } from "./serve.js";

/** Legate, mounted inside another HTTP server. */
export interface Mounted {
  /** Serves a request whose path is under that of `publicUrl`. Its body must still be unread. */
  handle(request: IncomingMessage & { originalUrl?: string }, response: ServerResponse): void;
  /** The same for a framework built on the Fetch API, such as Next.js. Both bodies are streamed. */
  fetch(request: Request): Promise<Response>;
  /** Finishes or hands over running work, ends streams and closes the store. Call it before the app's server closes. */
  close(): Promise<void>;
}

/** The app owns the listener, so `publicUrl` and `auth` are required and the listener's keys are left out. */
export type MountConfig = Omit<ServerConfig, "listen" | "grpc" | "publicGrpc" | "tls"> &
  Required<Pick<ServerConfig, "publicUrl" | "auth">> &
  PreviousVersions;

/** Hosts agents inside an existing HTTP server, under the path of `publicUrl`. */
export async function mount(agents: Agent | readonly Agent[], { previous, ...input }: MountConfig): Promise<Mounted> {
  const hosted = withPrevious([agents].flat(), previous);
  const config = parseConfig(input);
  const { publicUrl } = config;
  if (!publicUrl)
    throw new ConfigError([{ path: ["publicUrl"], message: "is required: it says where the app mounts Legate" }]);
  if (!config.auth)
    throw new ConfigError([{ path: ["auth"], message: "is required, since the app may listen beyond loopback" }]);
  const prefix = new URL(publicUrl).pathname.replace(/\/$/, "");

  return Closers.closeOnError(async (closers) => {
    const deployment = await openDeployment(config, { serving: true });
    const { log, close } = deployment;
    closers.add(close);
    const { listener, start, drain } = await createHosts(hosted, deployment);
    closers.add(drain);
    await start({ url: publicUrl, grpcAddress: undefined });
    const reportReadBody = (): A2AError => {
      log.error("A request's body was read before Legate got it. Mount Legate ahead of the app's body parser");
      return new A2AError("INTERNAL_ERROR", "The app read the body first. The server's log says what to change");
    };
    const handle: Mounted["handle"] = (request, response) => {
      // Express strips the mount path from `url`, and keeps the full path in `originalUrl`.
      const url = request.originalUrl ?? request.url ?? "";
      if (!url.startsWith(`${prefix}/`))
        return refuse(response, new A2AError("NOT_FOUND", `Legate is mounted at ${prefix}/`));
      if (hasBody(request) && request.readableEnded) return refuse(response, reportReadBody());
      request.url = url.slice(prefix.length);
      listener(request, response);
    };
    const serveFetch = createFetchHandler(handle);
    return {
      close: closers.close,
      handle,
      fetch: async (request) =>
        request.bodyUsed ? Response.json(restErrorBody(reportReadBody()), { status: 500 }) : serveFetch(request),
    };
  });
}
