/** Signed, expiring URLs for stored files. A link is not a credential: the task's owner must still authenticate. */
import { timingSafeEqual } from "node:crypto";
import type { Secret } from "../../keys/secret.js";
import type { Artifact, JsonObject, Part, StreamResponse } from "../../protocol/types.js";
import type { StoredBlob } from "../../store/blobs/blobs.js";
import type { Clock } from "../clock.js";

export const FILES_PATH = "/_legate/files";

/** A part as stored in the log. Incoming parts are copied field by field, so no handler or caller can set `file`. */
export type StoredPart = Part & { file?: StoredBlob };

export interface Links {
  linkTo(id: string): { url: string; expiresAt: number };
  /** Returns a link's expiry time, or undefined if its signature is invalid. */
  expiryOf(id: string, token: string): number | undefined;
}

export interface LinkOptions {
  secret: Secret;
  publicUrl(): string;
  clock: Clock;
  /** In milliseconds. */
  lifetime: number;
}

export function fileLinks({ secret, publicUrl, clock, lifetime }: LinkOptions): Links {
  const tokenOf = (id: string, expiresAt: number) =>
    `${expiresAt}.${secret.perishable.mac("file link", `${id} ${expiresAt}`).slice(0, 32)}`;
  return {
    linkTo(id) {
      const expiresAt = clock.now() + lifetime;
      return { url: `${publicUrl()}${FILES_PATH}/${id}?link=${tokenOf(id, expiresAt)}`, expiresAt };
    },
    expiryOf(id, token) {
      const expiresAt = Number.parseInt(token, 10);
      const [given, expected] = [Buffer.from(token), Buffer.from(tokenOf(id, expiresAt))];
      return given.length === expected.length && timingSafeEqual(given, expected) ? expiresAt : undefined;
    },
  };
}

/** A copy of a task or an event, with a fresh link for each stored file. */
export function linked(response: StreamResponse, links: Links): StreamResponse {
  const { task, artifactUpdate } = response;
  if (task?.artifacts) return { task: { ...task, artifacts: task.artifacts.map((each) => withLinks(each, links)) } };
  if (!artifactUpdate) return response;
  return { artifactUpdate: { ...artifactUpdate, artifact: withLinks(artifactUpdate.artifact, links) } };
}

export function withLinks(artifact: Artifact, links: Links): Artifact {
  return { ...artifact, parts: artifact.parts.map((part) => linkedPart(part, links)) };
}

function linkedPart(stored: StoredPart, links: Links): Part {
  if (!stored.file) return stored;
  const { file, ...part } = stored;
  const { url, expiresAt } = links.linkTo(file.id);
  const legate: JsonObject = { size: file.size, expiresAt: new Date(expiresAt).toISOString() };
  return { ...part, url, metadata: { ...part.metadata, legate } };
}
