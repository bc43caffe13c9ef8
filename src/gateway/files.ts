/** The files that a guarded agent and its callers give by URL. */
import { buffer } from "node:stream/consumers";
import { FileRefused } from "../agent/file-refused.js";
import type { Credentials } from "../client/credentials/credentials.js";
import { type Egress, EgressError, type Outbound } from "../egress/index.js";
import { fetched } from "../engine/files/fetch.js";
import type { Run } from "../engine/run/run.js";
import type { PinnedPeer } from "../peers/records.js";
import type { Connected } from "../peers/registry.js";
import type { Part } from "../protocol/types.js";
import type { Bytes } from "../store/blobs/backend.js";
import { isInternal, ownAddress } from "./addresses.js";
import { RelayError } from "./relay/remote.js";

export interface Access {
  connected: Connected;
  /** In place of the peer's fixed ones. */
  credentials: Credentials | undefined;
  egress: Egress;
  signal: AbortSignal;
}

interface Inlining extends Pick<Access, "egress" | "signal"> {
  peer: PinnedPeer;
  inlineBytes: number;
}

/**
 * A caller's parts, with content in place of every URL but those in `egress.allow`. The agent would fetch a URL from
 * inside its network, wherever the name or a redirect led by then.
 */
export async function inlined(run: Run, parts: Part[], { peer, egress, inlineBytes, signal }: Inlining) {
  const files = run.engine.files;
  const ready: Part[] = [];
  let left = inlineBytes;
  for (const [index, part] of parts.entries()) {
    const { url, ...labels } = part;
    // The agent may trust whatever comes from the gateway's address.
    if (url !== undefined && (ownAddress(peer, url) || (isInternal(peer, url) && !egress.isListed(url))))
      throw new RelayError("A file's URL must be a public address or an origin in egress.allow, and not the agent's");
    if (url === undefined || egress.isListed(url)) {
      ready.push(part);
      continue;
    }
    const wanted = { url, field: `message.parts[${index}].url`, modes: run.skill.inputModes, signal };
    const limits = { ...files.limits, fetchBytes: left };
    const content = await buffer(fetched({ ...files, limits }, wanted)).catch((cause) => {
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

/** A file's content, unless it is at a public address, which callers can be given as it is. */
export function download(run: Run, url: string, access: Access): Bytes | undefined {
  const { connected, egress, signal } = access;
  const own = ownAddress(connected.peer, url);
  if (own) return checked(run, own, asPeer(access), signal);
  if (egress.isListed(url)) return checked(run, url, egress, signal);
  if (!isInternal(connected.peer, url)) return undefined;
  const cause = new Error(`The file is at ${URL.parse(url)?.origin}`);
  throw new RelayError("The agent gave a file at an internal address. An operator can list it in the peer's origins", {
    cause,
  });
}

/** The peer's own connection and credential. */
function asPeer({ connected: { link }, credentials = link.credentials }: Access): Fetcher {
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

/** Fetches a file with the checks that apply to one that a caller named. */
async function* checked(run: Run, url: string, { fetch }: Fetcher, signal: AbortSignal): Bytes {
  const files = run.engine.files;
  const modes = run.skill.outputModes;
  try {
    const outbound = { ...files.outbound, fetch };
    yield* fetched({ ...files, outbound }, { url, field: "The agent's file", modes, signal });
  } catch (cause) {
    const rule = `It must be reachable, hold ${files.limits.fetchBytes} bytes at most (files.fetchBytes), and be one of ${modes.join(", ")}`;
    throw new RelayError(`A file that the agent gave was refused. ${rule}`, { cause });
  }
}
