/** Splits large artifacts into events small enough for every client, and reassembles artifacts from their events. */
import type { Artifact, JsonObject, Part } from "./types.js";

export interface ArtifactUpdate {
  artifact: Artifact;
  append?: boolean | undefined;
  lastChunk?: boolean | undefined;
  /** The event's metadata, as opposed to the artifact's. */
  metadata?: JsonObject | undefined;
}

/** Characters per piece: under 4 MiB even if JSON escapes each as six bytes, and a multiple of 4 for base64. */
const PIECE_CHARS = 512 * 1024;

/** A piece's `metadata.legate`. `continued`: the next part continues it. `json`: its text is a serialized data part. */
type PieceMarker = { continued?: true; json?: true };

/** Roughly what a part takes as JSON besides its content. */
export const PART_OVERHEAD = 64;

/** Roughly the characters that a part takes as JSON. */
export function estimatePartSize(part: Part): number {
  const content = part.text ?? part.raw ?? part.url ?? JSON.stringify(part.data);
  return content.length + (part.metadata ? JSON.stringify(part.metadata).length : 0) + PART_OVERHEAD;
}

/** Roughly the bytes that parts take as JSON. */
export function countPartBytes(parts: readonly Part[]): number {
  let bytes = 0;
  for (const part of parts)
    bytes += estimatePartSize(part) + (part.text ? Buffer.byteLength(part.text) - part.text.length : 0);
  return bytes;
}

/** Returns a small update unchanged. Splits a large one into a first piece followed by appended pieces. */
export function splitArtifactUpdate(update: ArtifactUpdate): ArtifactUpdate[] {
  const { artifact, append, lastChunk, metadata } = update;
  if (artifact.parts.reduce((size, part) => size + estimatePartSize(part), 0) <= PIECE_CHARS) return [update];
  const pieces = artifact.parts.flatMap(splitPart);
  return pieces.map((piece, index) => ({
    artifact: {
      ...(index === 0 ? artifact : { artifactId: artifact.artifactId }),
      parts: withMergeBarrier(pieces[index - 1], piece),
    },
    append: append || index > 0 || undefined,
    lastChunk: (lastChunk && index === pieces.length - 1) || undefined,
    metadata: index === 0 ? metadata : undefined,
  }));
}

/** Readers merge appended text into the previous part. If `piece` starts a new part, an empty one absorbs the merge. */
function withMergeBarrier(before: Part | undefined, piece: Part): Part[] {
  return before && !getMarker(before)?.continued && mergeParts(before, piece)
    ? [{ ...before, text: "" }, piece]
    : [piece];
}

function splitPart(part: Part): Part[] {
  if (part.url !== undefined) return [part];
  const { text, raw, data, metadata, ...labels } = part;
  const content = text ?? raw ?? JSON.stringify(data);
  if (content.length <= PIECE_CHARS) return [part];
  const json: PieceMarker = data === undefined ? {} : { json: true };
  const pieces: Part[] = [];
  for (let start = 0, end = 0; start < content.length; start = end) {
    end = start + PIECE_CHARS;
    if ((content.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    const last = end >= content.length;
    // The joined part takes the last piece's metadata. On the first piece, it prevents a merge with earlier text.
    const own = last || start === 0 ? metadata : undefined;
    const marks = last
      ? { ...own, ...(json.json && { legate: json }) }
      : { ...own, legate: { ...json, continued: true } };
    pieces.push({
      [raw === undefined ? "text" : "raw"]: content.slice(start, end),
      ...labels,
      ...(Object.keys(marks).length > 0 && { metadata: marks }),
    });
  }
  return pieces;
}

/** Caches each artifact's index in a list, since a search for every update would take quadratic time. */
const indexCache = new WeakMap<Artifact[], { length: number; byId: Map<string, number> }>();
/** Below this length, a linear search is faster than the index. */
const MIN_INDEXED = 32;

export function applyArtifactUpdate(artifacts: Artifact[], update: ArtifactUpdate): void {
  const at = findArtifactIndex(artifacts, update.artifact.artifactId);
  artifacts[at] = applyToArtifact(artifacts[at], update);
}

/** Returns the artifact's index, or the list's length if it is new. The caller must then store it at that index. */
function findArtifactIndex(artifacts: Artifact[], id: string): number {
  if (artifacts.length < MIN_INDEXED) {
    const at = artifacts.findLastIndex(({ artifactId }) => artifactId === id);
    return at < 0 ? artifacts.length : at;
  }
  let known = indexCache.get(artifacts);
  const last = known?.byId.get(id);
  // The list's owner may have changed it since the last update.
  if (known?.length !== artifacts.length || (last !== undefined && artifacts[last]?.artifactId !== id)) {
    known = { length: artifacts.length, byId: new Map(artifacts.map(({ artifactId }, at) => [artifactId, at])) };
    indexCache.set(artifacts, known);
  }
  const at = known.byId.get(id) ?? known.length++;
  known.byId.set(id, at);
  return at;
}

/** Returns the artifact with the update applied. An append mutates `current`; the update itself is never mutated. */
export function applyToArtifact(current: Artifact | undefined, { artifact, append }: ArtifactUpdate): Artifact {
  if (!current || !append) return { ...artifact, parts: [...artifact.parts] };
  if (artifact.metadata) current.metadata = { ...current.metadata, ...artifact.metadata };
  for (const [index, part] of artifact.parts.entries()) {
    const last = current.parts.at(-1);
    const whole = last && index === 0 && mergeParts(last, part);
    if (whole) current.parts[current.parts.length - 1] = whole;
    else current.parts.push(part);
  }
  return current;
}

/** Returns the merged part if `next` is the next piece of `first`, or the next chunk of a text without metadata. */
function mergeParts(first: Part, next: Part): Part | undefined {
  const continued = getMarker(first)?.continued;
  if (continued && first.raw !== undefined && next.raw !== undefined) return { ...next, raw: first.raw + next.raw };
  if (first.text === undefined || next.text === undefined) return undefined;
  const sameKind = first.mediaType === next.mediaType && first.filename === next.filename;
  if (!continued && (first.metadata || hasOwnMetadata(next) || !sameKind || getMarker(next)?.json)) return undefined;
  const { text, metadata, ...labels } = next;
  const mark = getMarker(next);
  if (!mark?.json || mark.continued) return { ...next, text: first.text + text };
  const { legate: _, ...own } = metadata as JsonObject;
  return { data: JSON.parse(first.text + text), ...labels, ...(Object.keys(own).length > 0 && { metadata: own }) };
}

/** A copy in which each data part, and each piece of one, is plain text that holds its JSON. */
export function withDataAsText<Holder extends { parts: Part[] }>(holder: Holder): Holder {
  return { ...holder, parts: holder.parts.map(asText) };
}

function asText(part: Part): Part {
  const { data, ...rest } = part;
  if (data !== undefined) return { ...rest, text: JSON.stringify(data), mediaType: "text/plain" };
  const mark = getMarker(part);
  if (!mark?.json) return part;
  const { legate: _, ...own } = part.metadata as JsonObject;
  const metadata = mark.continued ? { legate: { continued: true } } : own;
  return { ...part, mediaType: "text/plain", metadata: Object.keys(metadata).length > 0 ? metadata : undefined };
}

const hasOwnMetadata = ({ metadata }: Part) => metadata && Object.keys(metadata).some((key) => key !== "legate");
const getMarker = (part: Part) => part.metadata?.legate as PieceMarker | undefined;
