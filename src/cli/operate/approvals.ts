/** `legate approvals`, as a client of a running server's approval routes. */
import { createEgress, isLoopback } from "../../egress/index.js";
import { findDevelopmentKeys } from "../../gate/identity/development.js";
import { formatAddress } from "../../server/config/index.js";
import { directoryOf } from "../../server/deployment.js";
import type { Approval } from "../../store/approvals.js";
import { findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import { findLocalServer } from "../local-server.js";
import type { Options as Shared } from "../options.js";
import { fields } from "../output/layout.js";
import { note, printJsonLines, printLines, report } from "../output/print.js";
import { paint, visible } from "../output/text.js";

interface Options extends Shared {
  url?: string;
  token?: string;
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
    if (options.json) await printJsonLines(approvals);
    else if (approvals.length === 0) note("No approval is pending.");
    else await printLines(approvals.flatMap(describe).slice(1));
  });
}

/** Never a table, which would cut the arguments that are being approved. */
function describe({ id, taskId, caller, skill, effect, args, message, expiresAt, ...rest }: Approval): string[] {
  const shown = {
    task: taskId,
    skill: `${skill} (${rest.class})`,
    effect: effect ?? "(the whole skill)",
    tenant: caller.tenant,
    caller: [caller.agent, ...caller.chain].join(" <- "),
    user: caller.user ?? "(none)",
    expires: expiresAt,
    args: asJson(args),
    message: message && asJson(message),
  };
  return ["", paint("bold", visible(id)), ...fields(shown, "  ")];
}

/** Has `fields` show any value as JSON, so that "1" and 1 look different. */
const asJson = (value: unknown) => ({ toJSON: () => value ?? null });

export function decide(id: string, decision: "approve" | "deny", options: Options): Promise<void> {
  return withServer(options, async (call) => {
    const path = `/${encodeURIComponent(id)}/${decision}`;
    const { taskId } = await call<{ taskId: string }>("POST", path, { reason: options.reason });
    const said = `${decision === "approve" ? "Approved" : "Denied"} ${id} of task ${taskId}.`;
    await report(options, { id, taskId, decision }, visible(said));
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
      const message = String(answer?.error?.message ?? `${url} answered ${response.status}. Is it a Legate server?`);
      throw new UsageError(message);
    });
  } finally {
    await egress.close();
  }
}

async function findServer({ config: file, url, token = process.env.LEGATE_TOKEN || undefined }: Options) {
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
  // The local key is never sent to another machine.
  const isLocal = !config.auth && isLoopback(URL.parse(url ?? local)?.hostname ?? "");
  const key = isLocal ? findDevelopmentKeys(directoryOf(config))?.approver : undefined;
  if (!key)
    throw new UsageError("There is no local approver key for this server. Run this in its folder, or give --token");
  return { url: url ?? local, token: key };
}
