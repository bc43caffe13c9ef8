/** Fetches the files that callers and guarded agents pass by URL, so that neither gets a URL that is unsafe for it. */
import { buffer } from "node:stream/consumers";
import { FileRefused } from "../agent/file-refused.js";
import type { Credentials } from "../client/credentials/credentials.js";
import { type Egress, EgressError, type Outbound } from "../egress/index.js";
import { fetchFile } from "../engine/files/fetch.js";
import type { Run } from "../engine/run/run.js";
import type { PinnedPeer } from "../peers/peer-store.js";
import type { ConnectedPeer } from "../peers/registry.js";
import type { Part } from "../protocol/types.js";
import type { Bytes } from "../store/blobs/backend.js";
import { isInternal, resolveOwnUrl } from "./addresses.js";
import { RelayError } from "./relay/remote.js";

export interface DownloadOptions {
  connected: ConnectedPeer;
  /** Overrides the peer's fixed credentials. */
  credentials: Credentials | undefined;
  egress: Egress;
  signal: AbortSignal;
}

/**
 * Replaces each URL in a caller's parts with the file's content, unless the URL is in `egress.allow`. Otherwise the
 * agent would fetch it from inside its own network, where DNS or a redirect could lead anywhere.
 */
export async function inlineFiles(
  run: Run,
  parts: Part[],
  {
    peer,
    egress,
    inlineBytes,
    signal,
  }: Pick<DownloadOptions, "egress" | "signal"> & { peer: PinnedPeer; inlineBytes: number },
) {
  const files = run.engine.files;
  const ready: Part[] = [];
  let left = inlineBytes;
  for (const [index, part] of parts.entries()) {
    const { url, ...labels } = part;
    // Never fetch from the agent for a caller: the agent may trust any request from the gateway's address.
    if (url !== undefined && (resolveOwnUrl(peer, url) || (isInternal(peer, url) && !egress.isListed(url))))
      throw new RelayError("A file's URL must be a public address or an origin in egress.allow, and not the agent's");
    if (url === undefined || egress.isListed(url)) {
      ready.push(part);
      continue;
    }
    const wanted = { url, field: `message.parts[${index}].url`, modes: run.skill.inputModes, signal };
    const limits = { ...files.limits, fetchBytes: left };
    const content = await buffer(fetchFile({ ...files, limits }, wanted)).catch((cause) => {
      if (!(cause instanceof FileRefused)) throw cause;
      const tooLarge = cause.cause instanceof EgressError && cause.cause.code === "TOO_LARGE";
      const rule = `The files of a message may hold ${inlineBytes} bytes together, unless their origin is in egress.allow`;
      throw new RelayError(tooLarge ? rule : cause.message, { cause });
    });
    left -= content.length;
    ready.push({ ...labels, raw: content.toString("base64") });
  }
  return ready;
}

/** Downloads a file that the agent returned. Returns undefined for a public URL, which callers can fetch themselves. */
export function download(run: Run, url: string, access: DownloadOptions): Bytes | undefined {
  const { connected, egress, signal } = access;
  const own = resolveOwnUrl(connected.peer, url);
  if (own) return fetchChecked(run, own, peerFetcher(access), signal);
  if (egress.isListed(url)) return fetchChecked(run, url, egress, signal);
  if (!isInternal(connected.peer, url)) return undefined;
  const message = "The agent gave a file at an internal address. An operator can list it in the peer's origins";
  throw new RelayError(message, { cause: new Error(`The file is at ${URL.parse(url)?.origin}`) });
}

function peerFetcher({ connected: { link }, credentials = link.credentials }: DownloadOptions): Fetcher {
  return {
    async fetch(address, options) {
      const url = String(address);
      const added = await credentials?.({ operation: "GetTask", method: "GET", url, headers: {}, body: undefined });
      const peer = link.network.transport(new URL(url).origin);
      return peer.fetch(url, { ...options, headers: { ...options?.headers, ...added } });
    },
  };
}

type Fetcher = Pick<Outbound, "fetch">;

/** Fetches a file with the same size and type checks as a file from a caller. */
async function* fetchChecked(run: Run, url: string, { fetch }: Fetcher, signal: AbortSignal): Bytes {
  const files = run.engine.files;
  const modes = run.skill.outputModes;
  try {
    const outbound = { ...files.outbound, fetch };
    yield* fetchFile({ ...files, outbound }, { url, field: "The agent's file", modes, signal });
  } catch (cause) {
    const rule = `It must be reachable, hold ${files.limits.fetchBytes} bytes at most (files.fetchBytes), and be one of ${modes.join(", ")}`;
    throw new RelayError(`A file that the agent gave was refused. ${rule}`, { cause });
  }
}
