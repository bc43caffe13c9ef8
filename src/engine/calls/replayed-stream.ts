/**
 * `task.stream` with an iterable. The iterable is read on every run, so the code behind it may make named calls. Nothing
 * is journaled: the text is compared with what the artifact already holds, and only the difference is sent.
 */
import type { ArtifactOptions, TextSource } from "../../agent/task.js";
import type { Run } from "../run/run.js";
import { ChunkWriter } from "./chunk-writer.js";

/** An artifact's text as earlier runs left it. `closed` means that its last chunk was sent. */
interface SentText {
  text: string;
  closed: boolean;
}

/** By artifact id. A run reads them once, however many streams it has. */
const sentTexts = new WeakMap<Run, Promise<Map<string, SentText>>>();

export async function replayedStream(run: Run, name: string, source: TextSource, options: ArtifactOptions) {
  const reading = sentTexts.get(run) ?? run.hold(() => readSentTexts(run));
  sentTexts.set(run, reading);
  const writer = new DifferenceWriter(run, name, options, (await reading).get(name));
  const chunks: string[] = [];
  await writer.pipe(source, chunks);
  writer.end();
  return run.secrets.redact(chunks.join(""));
}

async function readSentTexts({ engine, task }: Run): Promise<Map<string, SentText>> {
  const texts = new Map<string, SentText>();
  if (task.outputBytes === 0) return texts;
  for (const entry of (await engine.store.log.page(task.id, 0, task.logSize)).entries) {
    if (!("artifact" in entry)) continue;
    const { artifactId, parts } = entry.artifact;
    const before = (entry.append && texts.get(artifactId)?.text) || "";
    const added = parts.map((part) => part.text ?? "").join("");
    texts.set(artifactId, { text: before + added, closed: entry.lastChunk === true });
  }
  return texts;
}

/** Skips the text that earlier runs sent, and appends what follows it. Text that differs replaces the artifact. */
class DifferenceWriter extends ChunkWriter {
  /** How many characters of the earlier text this run has repeated. */
  private repeated = 0;

  constructor(
    run: Run,
    name: string,
    options: ArtifactOptions,
    private readonly earlier: SentText | undefined,
  ) {
    super(run, name, options);
  }

  protected override send(text: string, last: boolean): Promise<void> | undefined {
    const { earlier, repeated, started } = this;
    if (started) return this.commit(text, { append: true, last });
    // A stream without text adds no artifact.
    if (!earlier) return text === "" ? undefined : this.commit(text, { append: false, last });

    const rest = earlier.text.slice(repeated);
    if (last ? earlier.closed && rest === text : rest.startsWith(text)) {
      this.repeated += text.length;
      return undefined;
    }
    if (!earlier.closed && text.startsWith(rest)) return this.commit(text.slice(rest.length), { append: true, last });
    return this.commit(earlier.text.slice(0, repeated) + text, { append: false, last });
  }

  private commit(text: string, place: { append: boolean; last: boolean }): Promise<void> | undefined {
    const { run } = this;
    // A task that is parked takes no output. This drops its cached run, and the next run sends the text.
    run.noteHandlerActivity();
    return run.output.sendChunk(this.chunk(text, place), run.is("starting", "handingOver"));
  }
}
