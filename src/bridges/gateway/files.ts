/** The files that a guarded agent serves itself, which callers can reach only through the gateway. */
import type { Credentials } from "../../client/credentials/credentials.js";
import type { Outbound } from "../../egress/index.js";
import { fetched } from "../../engine/files/fetch.js";
import { filesOf } from "../../engine/files/writer.js";
import type { Run } from "../../engine/run/run.js";
import type { Connected } from "../../peers/registry.js";
import type { Bytes } from "../../store/blobs/backend.js";
import { RelayError } from "../relay/remote.js";

/** The origins at which the operator placed a peer. Its card cannot add one. */
export const originsOf = ({ pin, definition }: Connected["peer"]): string[] => [
  new URL(pin.url).origin,
  ...definition.origins,
  ...pin.origins,
];

export const isOwnAddress = (peer: Connected["peer"], url: string): boolean =>
  originsOf(peer).includes(URL.parse(url)?.origin ?? "");

interface Download {
  url: string;
  /** In place of the peer's fixed ones. */
  credentials: Credentials | undefined;
  signal: AbortSignal;
}

/** Fetches a file as one that a caller named is, with the same checks, but on the peer's own connection. */
export async function* download(
  run: Run,
  { link }: Connected,
  { url, credentials = link.credentials, signal }: Download,
): Bytes {
  const files = filesOf(run.engine);
  const modes = run.skill.outputModes;
  try {
    const peer = link.network.transport(new URL(url).origin);
    const added = await credentials?.({ operation: "GetTask", method: "GET", url, headers: {}, body: undefined });
    const outbound: Outbound = {
      ...peer,
      fetch: (address, options) => peer.fetch(address, { ...options, headers: { ...options?.headers, ...added } }),
    };
    yield* fetched({ ...files, outbound }, { url, field: "The agent's file", modes, signal });
  } catch (cause) {
    const rule = `It must be reachable, hold ${files.limits.fetchBytes} bytes at most (files.fetchBytes), and be one of ${modes.join(", ")}`;
    throw new RelayError(`A file that the agent gave was refused. ${rule}`, { cause });
  }
}
