/** Folds consecutive chunks of text into one log entry, and unfolds it into the same events again. */
import { countPartBytes, PART_OVERHEAD } from "../../protocol/artifacts.js";
import type { Part } from "../../protocol/types.js";
import type { ArtifactEntry, LogEntry } from "../task-record.js";

type Folded = ArtifactEntry["folded"];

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
function withText({ artifact }: ArtifactEntry, text: string, event: number, folded?: Folded): ArtifactEntry {
  return { event, artifact: { ...artifact, parts: [{ ...artifact.parts[0], text }] }, append: true, folded };
}

/** In base 36, and in brackets if that takes more than one digit. A model's token then costs one character. */
const encodeLength = ({ length }: string): string => (length < 36 ? length.toString(36) : `(${length.toString(36)})`);

/** An entry, or only its text if it is otherwise like the entry before it. Folded text has its count and lengths. */
export type PackedChunk = ArtifactEntry | string | [text: string, count: number, lengths: string];

export function pack(previous: ArtifactEntry | undefined, chunks: readonly ArtifactEntry[]): PackedChunk[] {
  return chunks.map((chunk, index) => {
    const text = differingText(chunks[index - 1] ?? previous, chunk);
    if (text === undefined) return chunk;
    return chunk.folded ? [text, chunk.folded.count, chunk.folded.lengths] : text;
  });
}

/** A list of entries that folds them as they are added. It mutates none, and keeps only the text of a folded chunk. */
export class FoldingList<Entry extends LogEntry = ArtifactEntry> {
  private readonly list: (Entry | ArtifactEntry)[] = [];
  /** What the last entry stands for, once anything is folded into it. The entry itself is replaced only when needed. */
  private text = "";
  private lengths = "";
  private count = 0;

  get entries(): readonly (Entry | ArtifactEntry)[] {
    this.updateLast();
    return this.list;
  }

  /** The last entry, perhaps without its latest text. */
  get last(): Entry | ArtifactEntry | undefined {
    return this.list.at(-1);
  }

  add(entry: Entry | ArtifactEntry): void {
    const text = differingText(this.last, entry);
    if (text === undefined) return void this.push(entry);
    const { folded } = entry as ArtifactEntry;
    this.addText(text, folded?.count, folded?.lengths);
  }

  addPacked(chunk: PackedChunk): void {
    if (typeof chunk === "string") this.addText(chunk);
    else if (Array.isArray(chunk)) this.addText(...chunk);
    else this.push(chunk);
  }

  private addText(text: string, count = 1, lengths = encodeLength(text)): void {
    const last = this.last as ArtifactEntry;
    const before = this.count > 0 ? this.text : (last.artifact.parts[0]?.text as string);
    const counted = this.count || countEvents(last);
    if (counted + count > FULL.count || before.length + text.length > FULL.characters)
      return void this.push(withText(last, text, last.event + counted, count > 1 ? { count, lengths } : undefined));
    this.lengths = (this.count > 0 ? this.lengths : (last.folded?.lengths ?? encodeLength(before))) + lengths;
    this.text = before + text;
    this.count = counted + count;
  }

  private push(entry: Entry | ArtifactEntry): void {
    this.updateLast();
    this.list.push(entry);
  }

  private updateLast(): void {
    if (this.count === 0) return;
    const last = this.list.pop() as ArtifactEntry;
    this.list.push(withText(last, this.text, last.event, { count: this.count, lengths: this.lengths }));
    this.count = 0;
  }
}

/** Returns those of a folded entry's chunks that are numbered above `after`. */
export function unfold(entry: ArtifactEntry, after = -1): ArtifactEntry[] {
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
