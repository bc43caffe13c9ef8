/** `legate approvals`, as a client of a running server's approval routes. */
import { createEgress, isLoopback } from "../../egress/index.js";
import { findDevelopmentKeys } from "../../gate/identity/development.js";
import { formatAddress } from "../../server/config/index.js";
import { directoryOf } from "../../server/deployment.js";
import type { Approval } from "../../store/approvals.js";
import { findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import { describe, visible, visibleJson } from "./show.js";

interface Options {
  config?: string;
  url?: string;
  token?: string;
  json?: boolean;
  reason?: string;
}

type Call = <Answer>(method: string, path: string, body?: object) => Promise<Answer>;

export function list(options: Options): Promise<void> {
  return withServer(options, async (call) => {
    const approvals: Approval[] = [];
    let query = "";
    do {
      const page = await call<{ approvals: Approval[]; nextPageToken: string }>("GET", query);
      approvals.push(...page.approvals);
      query = page.nextPageToken && `?pageToken=${encodeURIComponent(page.nextPageToken)}`;
    } while (query);
    console.log(
      options.json ? visibleJson(approvals) : approvals.map(describe).join("\n\n") || "No approval is pending.",
    );
  });
}

export function decide(id: string, decision: "approve" | "deny", options: Options): Promise<void> {
  return withServer(options, async (call) => {
    const path = `/${encodeURIComponent(id)}/${decision}`;
    const { taskId } = await call<{ taskId: string }>("POST", path, { reason: options.reason });
    const said = `${decision === "approve" ? "Approved" : "Denied"} ${id} of task ${taskId}.`;
    console.log(options.json ? visibleJson({ id, taskId, decision }) : visible(said));
  });
}

async function withServer(options: Options, work: (call: Call) => Promise<void>): Promise<void> {
  const { url, token } = await findServer(options);
  const egress = createEgress({ timeout: 30_000, maxBytes: 2 ** 28 });
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  try {
    const server = egress.configured(url);
    await work(async (method, path, body) => {
      const address = `${url.replace(/\/$/, "")}/_legate/approvals${path}`;
      const response = await server.request(address, { method, headers, body: body && JSON.stringify(body) });
      const isJson = response.headers["content-type"]?.includes("json");
      const answer = isJson ? JSON.parse(response.body.toString()) : undefined;
      if (response.status === 200 && answer) return answer;
      throw new UsageError(
        visible(String(answer?.error?.message ?? `${url} answered ${response.status}. Is it a Legate server?`)),
      );
    });
  } finally {
    await egress.close();
  }
}

async function findServer({ config: file, url, token = process.env.LEGATE_TOKEN || undefined }: Options) {
  if (url && token) return { url, token };
  const config = await findConfig(file);
  if (!url && !config.publicUrl && config.listen.port === 0)
    throw new UsageError("The server's port is not fixed. Give --url");
  const local = `${config.tls ? "https" : "http"}://${formatAddress(config.listen)}`;
  if (token) return { url: config.publicUrl ?? local, token };
  // The local key is never sent to another machine.
  const isLocal = !config.auth && isLoopback(URL.parse(url ?? local)?.hostname ?? "");
  const key = isLocal ? findDevelopmentKeys(directoryOf(config))?.approver : undefined;
  if (!key)
    throw new UsageError("There is no local approver key for this server. Run this in its folder, or give --token");
  return { url: url ?? local, token: key };
}
