/** The files that a guarded agent gives by URL. */
import type { Credentials } from "../../client/credentials/credentials.js";
import type { Egress, Outbound } from "../../egress/index.js";
import { fetched } from "../../engine/files/fetch.js";
import { filesOf } from "../../engine/files/writer.js";
import type { Run } from "../../engine/run/run.js";
import type { Connected } from "../../peers/registry.js";
import type { Bytes } from "../../store/blobs/backend.js";
import { RelayError } from "../relay/remote.js";
import { isInternal, ownAddress } from "./addresses.js";

export interface Access {
  connected: Connected;
  /** In place of the peer's fixed ones. */
  credentials: Credentials | undefined;
  egress: Egress;
  signal: AbortSignal;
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
  const files = filesOf(run.engine);
  const modes = run.skill.outputModes;
  try {
    const outbound = { ...files.outbound, fetch };
    yield* fetched({ ...files, outbound }, { url, field: "The agent's file", modes, signal });
  } catch (cause) {
    const rule = `It must be reachable, hold ${files.limits.fetchBytes} bytes at most (files.fetchBytes), and be one of ${modes.join(", ")}`;
    throw new RelayError(`A file that the agent gave was refused. ${rule}`, { cause });
  }
}
