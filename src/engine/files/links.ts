/** Signed, expiring URLs for stored files. A link is not a credential: the task's owner must still authenticate. */
import { timingSafeEqual } from "node:crypto";
import type { Secret } from "../../keys/secret.js";
import type { Artifact, JsonObject, Part, StreamResponse } from "../../protocol/types.js";
import type { StoredBlob } from "../../store/blobs/blobs.js";
import type { Clock } from "../clock.js";

export const FILES_PATH = "/_legate/files";

/** A part as stored in the log. Incoming parts are copied field by field, so no handler or caller can set `file`. */
export type StoredPart = Part & { file?: StoredBlob };

export interface FileLinks {
  create(id: string): { url: string; expiresAt: number };
  /** Returns a link's expiry time, or undefined if its signature is invalid. */
  verify(id: string, token: string): number | undefined;
}

export interface FileLinkOptions {
  secret: Secret;
  publicUrl(): string;
  clock: Clock;
  /** In milliseconds. */
  lifetime: number;
}

export function createFileLinks({ secret, publicUrl, clock, lifetime }: FileLinkOptions): FileLinks {
  const signLink = (id: string, expiresAt: number) =>
    `${expiresAt}.${secret.perishable.mac("file link", `${id} ${expiresAt}`).slice(0, 32)}`;
  return {
    create(id) {
      const expiresAt = clock.now() + lifetime;
      return { url: `${publicUrl()}${FILES_PATH}/${id}?link=${signLink(id, expiresAt)}`, expiresAt };
    },
    verify(id, token) {
      const expiresAt = Number.parseInt(token, 10);
      const [given, expected] = [Buffer.from(token), Buffer.from(signLink(id, expiresAt))];
      return given.length === expected.length && timingSafeEqual(given, expected) ? expiresAt : undefined;
    },
  };
}

/** A copy of a task or an event, with a fresh link for each stored file. */
export function withFileLinks(response: StreamResponse, links: FileLinks): StreamResponse {
  const { task, artifactUpdate } = response;
  if (task?.artifacts) return { task: { ...task, artifacts: task.artifacts.map((each) => linkArtifact(each, links)) } };
  if (!artifactUpdate) return response;
  return { artifactUpdate: { ...artifactUpdate, artifact: linkArtifact(artifactUpdate.artifact, links) } };
}

export function linkArtifact(artifact: Artifact, links: FileLinks): Artifact {
  return { ...artifact, parts: artifact.parts.map((part) => linkPart(part, links)) };
}

function linkPart(stored: StoredPart, links: FileLinks): Part {
  if (!stored.file) return stored;
  const { file, ...part } = stored;
  const { url, expiresAt } = links.create(file.id);
  const legate: JsonObject = { size: file.size, expiresAt: new Date(expiresAt).toISOString() };
  return { ...part, url, metadata: { ...part.metadata, legate } };
}
