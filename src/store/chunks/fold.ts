/** Folds consecutive chunks of text into one log entry, and unfolds it into the same events again. */
import { countPartBytes, PART_OVERHEAD } from "../../protocol/artifacts.js";
import type { Part } from "../../protocol/types.js";
import type { ArtifactEntry, LogEntry } from "../task-record.js";

/** A folded entry takes no more chunks once it has this many, or this many characters. */
const FULL = { count: 1000, characters: 64 * 1024 };

/** How many events an entry stands for. */
export const countEvents = (entry: LogEntry): number => ("artifact" in entry && entry.folded?.count) || 1;

/** The number of the last event that an entry stands for. */
export const lastEvent = (entry: ArtifactEntry): number => entry.event + countEvents(entry) - 1;

/** What the appends among the entries count against the limit on output. Each folded chunk counts as a part. */
export function countAppendedBytes(entries: readonly LogEntry[]): number {
  let bytes = 0;
  for (const entry of entries) {
    if ("artifact" in entry && entry.append)
      bytes += countPartBytes(entry.artifact.parts) + (countEvents(entry) - 1) * PART_OVERHEAD;
  }
  return bytes;
}

/** Returns the part of an entry that only appends text, to be followed by more. */
function textPart({ artifact, append, lastChunk, metadata }: ArtifactEntry): Part | undefined {
  const { parts, extensions } = artifact;
  if (!append || lastChunk || metadata || artifact.metadata || extensions || parts.length > 1) return undefined;
  return parts[0]?.text === undefined || parts[0].metadata ? undefined : parts[0];
}

/** Returns the text of `next`, if it differs from `previous` in nothing else. */
function differingText(previous: LogEntry | undefined, next: LogEntry): string | undefined {
  if (!(previous && "artifact" in previous && "artifact" in next)) return undefined;
  const [a, b] = [textPart(previous), textPart(next)];
  const same =
    a !== undefined &&
    b !== undefined &&
    a.mediaType === b.mediaType &&
    a.filename === b.filename &&
    previous.artifact.artifactId === next.artifact.artifactId &&
    previous.artifact.name === next.artifact.name &&
    previous.artifact.description === next.artifact.description;
  return same ? b.text : undefined;
}

/** A chunk like `model`, with another text and event number. */
function withText({ artifact }: ArtifactEntry, text: string, event: number): ArtifactEntry {
  return { event, artifact: { ...artifact, parts: [{ ...artifact.parts[0], text }] }, append: true };
}

/** In base 36, and in brackets if that takes more than one digit. A model's token then costs one character. */
const encodeLength = ({ length }: string): string => (length < 36 ? length.toString(36) : `(${length.toString(36)})`);

/** Adds an entry to the list, as part of the last one if it can be. No entry is mutated. */
export function foldInto<Entry extends LogEntry>(entries: (Entry | ArtifactEntry)[], entry: Entry): void {
  const last = entries.at(-1) as ArtifactEntry;
  const text = differingText(last, entry);
  if (text === undefined || (entry as ArtifactEntry).folded) return void entries.push(entry);
  const before = last.artifact.parts[0]?.text as string;
  const { count, lengths } = last.folded ?? { count: 1, lengths: encodeLength(before) };
  if (count >= FULL.count || before.length + text.length > FULL.characters) return void entries.push(entry);
  const folded = withText(last, before + text, last.event);
  folded.folded = { count: count + 1, lengths: lengths + encodeLength(text) };
  entries[entries.length - 1] = folded;
}

/** A chunk, or only its text if it is otherwise like the chunk before it. */
export type PackedChunk = ArtifactEntry | string;

export function pack(previous: ArtifactEntry | undefined, chunks: readonly ArtifactEntry[]): PackedChunk[] {
  return chunks.map((chunk, index) => differingText(chunks[index - 1] ?? previous, chunk) ?? chunk);
}

/** Folds packed chunks into the entries that they follow. */
export function unpackInto(entries: ArtifactEntry[], chunks: readonly PackedChunk[]): void {
  for (const chunk of chunks) {
    const last = entries.at(-1) as ArtifactEntry;
    foldInto(entries, typeof chunk === "string" ? withText(last, chunk, lastEvent(last) + 1) : chunk);
  }
}

/** Returns those of a folded entry's chunks that are numbered above `after`. */
export function unfold(entry: ArtifactEntry, after: number): ArtifactEntry[] {
  if (lastEvent(entry) <= after) return [];
  if (!entry.folded) return [entry];
  const text = entry.artifact.parts[0]?.text as string;
  const { lengths } = entry.folded;
  const chunks: ArtifactEntry[] = [];
  // From the end, since a reader that keeps up wants only the last chunk.
  for (let event = lastEvent(entry), at = lengths.length, end = text.length; event > after && at > 0; event--) {
    const hasBrackets = lengths[at - 1] === ")";
    const from = hasBrackets ? lengths.lastIndexOf("(", at - 1) : at - 1;
    const start = end - Number.parseInt(lengths.slice(hasBrackets ? from + 1 : from, at), 36);
    chunks.push(withText(entry, text.slice(start, end), event));
    [at, end] = [from, start];
  }
  return chunks.reverse();
}
