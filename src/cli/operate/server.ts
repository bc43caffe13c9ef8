/** A client for the operator API of a running server. */

import { formatAddress } from "../../config/index.js";
import { dataDirectory } from "../../deployment/deployment.js";
import { createEgress, isLoopback } from "../../egress/index.js";
import { findDevelopmentKeys } from "../../gate/identity/development.js";
import { findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import { findLocalServer } from "../local-server.js";
import type { CommonFlags } from "../options.js";

export interface ServerOptions extends CommonFlags {
  url?: string;
  token?: string;
}

/** `path` is relative to `/_legate`. */
export type ApiCall = <Answer>(method: string, path: string, body?: object) => Promise<Answer>;

export class ServerError extends UsageError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export async function withServer(options: ServerOptions, work: (call: ApiCall) => Promise<void>): Promise<void> {
  const { url, token } = await findServer(options);
  const egress = createEgress({ timeout: 30_000, maxBytes: 2 ** 28 });
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  try {
    const server = egress.configured(url);
    await work(async (method, path, body) => {
      const address = `${url.replace(/\/$/, "")}/_legate${path}`;
      const response = await server.request(address, { method, headers, body: body && JSON.stringify(body) });
      const isJson = response.headers["content-type"]?.includes("json");
      const answer = isJson ? JSON.parse(response.body.toString()) : undefined;
      if (response.status === 200 && answer) return answer;
      const message = String(answer?.error?.message ?? `${url} answered ${response.status}. Is it a Legate server?`);
      throw new ServerError(message, response.status);
    });
  } finally {
    await egress.close();
  }
}

/** Yields every page of a list. Query parameters that are `undefined` are left out. */
export async function* readPages<Page>(call: ApiCall, path: string, filter: object = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(filter)) if (value !== undefined) query.set(name, String(value));
  do {
    const page = await call<Page & { nextPageToken: string }>("GET", query.size > 0 ? `${path}?${query}` : path);
    yield page;
    query.set("pageToken", page.nextPageToken);
  } while (query.get("pageToken"));
}

async function findServer({ config: file, url, token = process.env.LEGATE_TOKEN || undefined }: ServerOptions) {
  if (url && token) return { url, token };
  const running = token ? undefined : await findLocalServer(file);
  if (running) {
    const { origin } = running.url;
    if (URL.parse(url ?? origin)?.origin === origin) return { url: url ?? origin, token: running.keys.approver };
    throw new UsageError(`The local approver key is for ${origin}. For another server, give --token`);
  }
  const config = await findConfig(file);
  if (!url && !config.publicUrl && config.listen.port === 0)
    throw new UsageError("The server's port is not fixed. Give --url");
  const local = `${config.tls ? "https" : "http"}://${formatAddress(config.listen)}`;
  if (token) return { url: config.publicUrl ?? local, token };
  if (config.auth)
    throw new UsageError("This server needs an operator's credential. Set LEGATE_TOKEN, or give --token");
  // Never send the local key to another machine.
  const isLocal = isLoopback(URL.parse(url ?? local)?.hostname ?? "");
  const key = isLocal ? findDevelopmentKeys(dataDirectory(config))?.approver : undefined;
  if (!key)
    throw new UsageError("There is no local approver key for this server. Run this in its folder, or give --token");
  return { url: url ?? local, token: key };
}
